import { grouped } from "../base/format.ts";
import { type CrawlProgress, describeEmbedding, describeOcr } from "../ingest/progress.ts";
import { say, stylesFor } from "./terminal.ts";

const DRAW_INTERVAL_MS = 100;
const LOG_INTERVAL_MS = 10_000;
const RATE_WINDOW_MS = 5000;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const CLEAR_LINE = "\r\x1b[K";

/** A crawl's progress on stderr: one live line on a terminal, and a plain line now and then in a pipe. */
export class ProgressView {
  latest: CrawlProgress | undefined;
  readonly #isLive = process.stderr.isTTY && process.env.TERM !== "dumb";
  readonly #timer = setInterval(() => this.#draw(), this.#isLive ? DRAW_INTERVAL_MS : LOG_INTERVAL_MS);
  readonly #started = performance.now();
  readonly #samples = [{ at: this.#started, fetched: 0 }];
  #frame = 0;

  readonly onProgress = (progress: CrawlProgress): void => {
    this.latest = progress;
  };

  readonly notice = (message: string): void => {
    if (this.#isLive) process.stderr.write(CLEAR_LINE);
    say(message);
  };

  stop(): void {
    clearInterval(this.#timer);
    if (this.#isLive) process.stderr.write(CLEAR_LINE);
  }

  #draw(): void {
    if (!this.latest) return;
    const line = this.#describe(this.latest);
    // A line that wraps could not be drawn over.
    const fitted = line.slice(0, Math.max(0, (process.stderr.columns || 80) - 3));
    const spinner = stylesFor(process.stderr).link(SPINNER[this.#frame++ % SPINNER.length]);
    if (this.#isLive) process.stderr.write(`${CLEAR_LINE}${spinner} ${fitted}`);
    else say(line);
  }

  #describe({ phase, fetched, queued, failed, pages, ocr, embedding }: CrawlProgress): string {
    const now = performance.now();
    const seconds = Math.floor((now - this.#started) / 1000);
    const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    if (ocr) return `${describeOcr(ocr)} · ${clock} · the rest is searchable`;
    if (embedding) return `${describeEmbedding(embedding)} · ${clock} · words are searchable`;
    if (phase === "indexing") return `indexing and ranking ${grouped(pages)} pages · ${clock}`;
    const samples = this.#samples;
    while (samples.length > 1 && now - samples[1].at >= RATE_WINDOW_MS) samples.shift();
    const rate = ((fetched - samples[0].fetched) * 1000) / (now - samples[0].at);
    samples.push({ at: now, fetched });
    return `${grouped(fetched)} fetched · ${grouped(queued)} queued · ${grouped(failed)} failed · ${rate.toFixed(rate < 10 ? 1 : 0)} pages/s · ${clock}`;
  }
}
