import type { Call, Reply } from "../search-worker.ts";
import { inTime } from "./deadline.ts";

type Caller = (call: Call) => Promise<Reply>;

interface TrustedTypes {
  createPolicy(name: string, rules: { createScriptURL(url: string): string }): { createScriptURL(url: string): string };
}

/** Runs a bundle's worker.js in a worker, which starts at the first call. */
export class SearchThread {
  readonly #url: string;
  readonly #signal: AbortSignal;
  #caller: Promise<Caller> | undefined;
  #failures = 0;

  /** The worker ends when `signal` aborts. */
  constructor(url: string, signal: AbortSignal) {
    this.#url = url;
    this.#signal = signal;
  }

  async call(call: Call): Promise<Reply> {
    this.#caller ??= this.#start();
    return (await this.#caller)(call);
  }

  async #start(): Promise<Caller> {
    // A browser may remember that a module has failed to load, and not ask for it again.
    const url = this.#failures > 0 ? `${this.#url}?try=${this.#failures}` : this.#url;
    try {
      // A page's security policy may forbid workers. Its own thread is then better than no search.
      const inPage = async (): Promise<Caller> => (await import(/* @vite-ignore */ url)).answer;
      return await inTime(this.#startWorker(url).catch(inPage));
    } catch (error) {
      this.#failures++;
      this.#caller = undefined;
      return async () => ({ error: { code: "", message: `cannot load ${this.#url} (${error})` } });
    }
  }

  async #startWorker(url: string): Promise<Caller> {
    // A worker's own script must be of the page's origin, but may import one from a CDN.
    const importer = new Blob([`import ${JSON.stringify(url)}`], { type: "text/javascript" });
    const script = url.startsWith(`${location.origin}/`) ? url : URL.createObjectURL(importer);
    const worker = newWorker(script);
    this.#signal.addEventListener("abort", () => worker.terminate());
    await new Promise((resolve, reject) => {
      worker.onmessage = resolve;
      worker.onerror = reject;
    });
    return (call) =>
      new Promise((resolve) => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = ({ data }) => resolve(data);
        worker.postMessage(call, [port2]);
      });
  }
}

/** A page that requires Trusted Types takes a worker's URL only from a policy. */
function newWorker(url: string): Worker {
  const { trustedTypes } = window as { trustedTypes?: TrustedTypes };
  try {
    return new Worker(url, { type: "module" });
  } catch (error) {
    if (!trustedTypes) throw error;
    const policy = trustedTypes.createPolicy("itsy", { createScriptURL: (own) => own });
    return new Worker(policy.createScriptURL(url), { type: "module" });
  }
}
