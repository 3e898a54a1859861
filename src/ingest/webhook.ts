import { setTimeout as sleep } from "node:timers/promises";
import { withAbort } from "../base/async.ts";
import { codeOf, messageOf } from "../base/errors.ts";
import { withVariables } from "../config/config-file.ts";
import type { Config, RunOptions, SourceOptions } from "../config/option-types.ts";
import { RUN_OPTIONS } from "../config/options.ts";
import type { Store } from "../storage/store.ts";
import { unescaped } from "../url/parts.ts";
import { type AlertMessage, alertMessage, secretsOf } from "./alert-message.ts";
import { healthOfSources } from "./source-health.ts";

/** A source that is failing, or has recovered, and of which the webhook has not been told so. */
export interface Alert {
  source: number;
  name: string;
  failure: string | null;
  /** The number of its last crawl that has ended. */
  crawl: number;
}

export type WebhookFlags = Pick<RunOptions, "webhook"> & Pick<SourceOptions, "header">;

const POST_TIMEOUT_MS = 5000;
/** No post starts later than this into a round, however many sources have failed. */
const ROUND_MS = 20_000;
const CLAIM = { ms: 3 * POST_TIMEOUT_MS, pollMs: 200 };

export async function pendingAlerts(store: Store): Promise<Alert[]> {
  const [health, told] = [await healthOfSources(store), new Set(await store.alerts.sources())];
  return (await store.sources.list()).flatMap(({ id, name, isUnlisted }) => {
    const { failure = null, last } = health.get(id) ?? {};
    if (!last || isUnlisted || told.has(id) === (failure !== null)) return [];
    return { source: id, name, failure, crawl: last.number - Number(last.result === "running") };
  });
}

/** Tells a URL when a source starts to fail, and when it recovers. The URL is a secret, and is in no message. */
export class Webhook {
  readonly #url: URL;
  readonly #secrets: readonly string[];
  readonly #notify: (message: string) => void;
  #round = Promise.resolve();
  #isRoundQueued = false;

  private constructor(url: URL, secrets: readonly string[], notify: (message: string) => void) {
    this.#url = url;
    this.#secrets = secrets;
    this.#notify = notify;
  }

  /** The one that the flag names, or else the file. Null if there is none that can be used. */
  static of(flags: WebhookFlags, config: Config | undefined, notify: (message: string) => void): Webhook | null {
    const unset = new Set<string>();
    const url = flags.webhook ?? withVariables(config?.webhook, unset);
    if (url === undefined) return null;
    if (unset.size === 0 && RUN_OPTIONS.webhook.safeParse(url).success)
      return new Webhook(new URL(url), secretsOf(config, flags), notify);
    const problem =
      unset.size > 0
        ? `needs the environment variable ${[...unset].join(", ")}, which is not set`
        : "is not an http or https URL";
    notify(`webhook in ${config?.path} ${problem}, so no failure is posted`);
    return null;
  }

  /** Posts each pending alert. It never rejects: what is not delivered stays pending for the next call. */
  deliver(store: Store, signal: AbortSignal): Promise<void> {
    if (this.#isRoundQueued) return this.#round;
    this.#isRoundQueued = true;
    this.#round = this.#round.then(async () => {
      this.#isRoundQueued = false;
      await this.#deliverAll(store, signal).catch((error) => signal.aborted || this.#complain(messageOf(error)));
    });
    return this.#round;
  }

  async #deliverAll(store: Store, signal: AbortSignal): Promise<void> {
    const refused = new Set<number>();
    const next = async (): Promise<Alert | undefined> =>
      (await pendingAlerts(store)).find(({ source }) => !refused.has(source));
    const deliverNext = async (): Promise<void> => {
      // It is read again under the claim, as another process may have posted it since.
      const alert = await next();
      if (!alert) return;
      const status = await this.#post(alertMessage(alert.name, alert.failure, this.#secrets), signal);
      if (status < 300) return store.alerts.set(alert.source, alert.failure !== null);
      if (refused.size === 0) this.#complain(`it answered with status ${status}`);
      refused.add(alert.source);
    };
    for (const deadline = performance.now() + ROUND_MS; !signal.aborted && (await next()); ) {
      if (performance.now() > deadline) throw new Error(`not all posts were sent within ${ROUND_MS / 1000} seconds`);
      if (!(await store.claims.ifFree("webhook", CLAIM.ms, deliverNext))) await sleep(CLAIM.pollMs);
    }
  }

  /** Returns the status of the answer. A redirect is not followed. */
  async #post(message: AlertMessage, signal: AbortSignal): Promise<number> {
    const { origin, pathname, search, username, password } = this.#url;
    const login = Buffer.from(`${unescaped(username)}:${unescaped(password)}`).toString("base64");
    const headers = {
      "content-type": "application/json",
      ...((username || password) && { authorization: `Basic ${login}` }),
    };
    const { newAgent, proxyFor } = await import("../sources/web/net/proxy.ts");
    const agent = newAgent(proxyFor(origin), true);
    const timeout = AbortSignal.timeout(POST_TIMEOUT_MS);
    try {
      return await withAbort([signal, timeout], async (stop) => {
        // A request's own signal would not end a connection that is still being made.
        stop.signal.addEventListener("abort", () => agent.destroy().catch(() => {}));
        const body = JSON.stringify(message);
        const response = await agent.request({ origin, path: pathname + search, method: "POST", headers, body });
        response.body.on("error", () => {}).destroy();
        return response.statusCode;
      });
    } catch (error) {
      // The error's own message may quote the URL.
      throw new Error(
        timeout.aborted
          ? `it did not answer within ${POST_TIMEOUT_MS / 1000} seconds`
          : `it could not be reached (${codeOf(error) || "no valid answer"})`,
      );
    } finally {
      await agent.destroy();
    }
  }

  #complain(cause: string): void {
    this.#notify(`a post to the webhook failed: ${cause}; it is tried again with the next crawl`);
  }
}
