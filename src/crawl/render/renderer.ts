import type { Browser } from "playwright-core";
import { ItsyError, messageOf } from "../../base/errors.ts";
import { Wakeup } from "../../base/wakeup.ts";
import { FetchFailure } from "../net/failure.ts";
import type { HttpResponse } from "../net/response.ts";
import type { Profile } from "../profile.ts";
import { launchChromium } from "./chromium.ts";
import type { Resources } from "./resources.ts";
import { type Rendered, Tab } from "./tab.ts";

const MAX_TABS = 4;

/** Runs pages' scripts in Chromium, which starts with the first page. */
export class Renderer {
  readonly #resources: Resources;
  readonly #signal: AbortSignal;
  readonly #room = new Wakeup();
  #browser: Promise<Browser> | undefined;
  #tabs = 0;

  constructor(resources: Resources, signal: AbortSignal) {
    this.#resources = resources;
    this.#signal = signal;
    signal.addEventListener("abort", () => void this.close());
  }

  /** `response` is the page as it was fetched. Throws a `FetchFailure` if this page cannot be rendered. */
  async render(url: string, response: HttpResponse, profile: Profile): Promise<Rendered> {
    while (this.#tabs >= MAX_TABS) await this.#room.wait();
    this.#tabs++;
    try {
      this.#signal.throwIfAborted();
      const browser = await this.#start();
      const context = await browser.newContext({
        userAgent: profile.options.userAgent,
        serviceWorkers: "block",
        acceptDownloads: false,
      });
      const page = await new Tab(url, response, profile, this.#resources)
        .render(context)
        .finally(() => context.close());
      if ("html" in page && page.html.length > profile.options.maxBytes) {
        throw new FetchFailure(
          "too-large",
          `its scripts make it larger than ${profile.options.maxBytes} bytes; --max-bytes allows more`,
        );
      }
      return page;
    } catch (error) {
      this.#signal.throwIfAborted();
      if (error instanceof FetchFailure || error instanceof ItsyError) throw error;
      throw new FetchFailure("unreadable", `the browser failed on it (${firstLine(error)})`);
    } finally {
      this.#tabs--;
      this.#room.wake();
    }
  }

  async close(): Promise<void> {
    await this.#browser?.then((browser) => browser.close()).catch(() => {});
  }

  #start(): Promise<Browser> {
    this.#browser ??= launchChromium().then(
      // One page that crashes the browser must not fail all the pages after it.
      (browser) => browser.on("disconnected", () => (this.#browser = undefined)),
      (error) => {
        throw new ItsyError(
          "input",
          `Chromium did not start (${firstLine(error)}); check it, or name another in ITSY_CHROMIUM`,
          { cause: error },
        );
      },
    );
    return this.#browser;
  }
}

function firstLine(error: unknown): string {
  return messageOf(error).split("\n", 1)[0];
}
