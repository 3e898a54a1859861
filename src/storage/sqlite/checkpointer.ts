import { resolve } from "node:path";
import { ThreadPool } from "../../base/thread-pool.ts";

/** The lengths of the WAL, in pages, at which a thread checkpoints it, and at which a commit does. */
export const CHECKPOINT_PAGES = { background: 3000, inCommit: 8000 };

/** In pages. Both are -1 for a file with no WAL. */
export interface WalState {
  log: number;
  checkpointed: number;
}

/** Checkpoints a file in a thread, so that a crawl does not stand still while the disk syncs. */
export class BackgroundCheckpointer {
  readonly #path: string;
  readonly #thread = new ThreadPool("dist/storage/sqlite/checkpoint.js", () => import("./checkpoint.ts"));
  #running: Promise<void> | undefined;

  constructor(path: string) {
    this.#path = resolve(path);
  }

  /** The WAL starts over only after a checkpoint that no commit has overlapped, so it may take several. */
  afterCommit({ log, checkpointed }: WalState): void {
    if (log < CHECKPOINT_PAGES.background || checkpointed === log) return;
    this.#running ??= this.#thread.run("checkpoint", this.#path, Number.POSITIVE_INFINITY).then(
      () => {
        this.#running = undefined;
      },
      // No other is started. Commits checkpoint from then on, and report a fault such as a full disk.
      () => {},
    );
  }

  async stop(): Promise<void> {
    await this.#running;
    await this.#thread.stop();
  }
}
