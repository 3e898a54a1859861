import type { Engine } from "../../engine.ts";
import { pendingAlerts, Webhook, type WebhookFlags } from "../../ingest/webhook.ts";
import type { ChildProcessJobRunner } from "./runner.ts";

const RETRY_MS = 10 * 60_000;

/** Posts a server's alerts. It goes by the history, so it also reports a crawl that has died, or was another process's. */
export class AlertSender {
  readonly #engine: Engine;
  readonly #jobs: ChildProcessJobRunner;
  readonly #flags: WebhookFlags;
  readonly #warn: (message: string) => void;
  #tried = { alerts: "", at: 0 };

  constructor(engine: Engine, jobs: ChildProcessJobRunner, flags: WebhookFlags, warn: (message: string) => void) {
    this.#engine = engine;
    this.#jobs = jobs;
    this.#flags = flags;
    this.#warn = warn;
  }

  /** Resolves with the work of posting, if there is any. What was not delivered waits for another crawl, or a while. */
  async check(): Promise<(() => Promise<unknown>) | null> {
    const { database } = this.#engine;
    if (!Webhook.of(this.#flags, database.config, this.#warn)) return null;
    const pending = await pendingAlerts((await database.openExisting()).store);
    const alerts = JSON.stringify(pending);
    if (pending.length === 0 || (alerts === this.#tried.alerts && Date.now() - this.#tried.at < RETRY_MS)) return null;
    this.#tried = { alerts, at: Date.now() };
    return () => this.#jobs.run("alert", this.#flags, (event) => "notice" in event && this.#warn(event.notice));
  }
}
