import { resolve } from "node:path";
import { EmbeddedIndex } from "../indexing/embedded-index.ts";
import { hasContent, IN_MEMORY } from "../store/sqlite/connection.ts";
import { missingFile } from "../store/sqlite/errors.ts";
import { isOnNetworkDrive } from "../store/sqlite/network-drive.ts";
import { SqliteStore } from "../store/sqlite/store.ts";
import type { Backend } from "./backend.ts";
import type { Home, HomeSetup } from "./home.ts";
import { ReadOnlyIndex } from "./read-only-index.ts";

type FileBackend = Backend & { store: SqliteStore };

/** One SQLite file, with the index in it. */
export class FileHome implements Home {
  readonly #path: string;
  readonly #setup: HomeSetup;
  #file: FileBackend | undefined;
  #blank: FileBackend | undefined;

  /** A file that is there is opened at once, so that one which is not itsy's is heard of here. */
  constructor(setup: HomeSetup) {
    this.#path = resolve(setup.location.db);
    this.#setup = setup;
    if (hasContent(this.#path)) this.#file = this.#connect(this.#path);
  }

  async exists(): Promise<boolean> {
    return hasContent(this.#path);
  }

  /** The file if there is one by now, and otherwise an empty database in memory. */
  async existing(): Promise<Backend> {
    if (this.#file || hasContent(this.#path)) return this.created();
    if (this.#setup.mustExist) throw missingFile(this.#path);
    this.#blank ??= this.#connect(IN_MEMORY);
    return this.#blank;
  }

  async created(): Promise<FileBackend> {
    this.#file ??= this.#connect(this.#path);
    return this.#file;
  }

  async backup(path: string): Promise<void> {
    if (!hasContent(this.#path)) throw missingFile(this.#path);
    const { connection } = (await this.created()).store;
    await (await import("./backup.ts")).backUp(connection, path, this.#setup.workers);
  }

  async restore(path: string): Promise<void> {
    await (await import("./restore.ts")).restoreFile(path, this.#path, this.#setup.notify);
  }

  async close(): Promise<void> {
    for (const backend of [this.#file, this.#blank]) await backend?.store.close();
  }

  #connect(path: string): FileBackend {
    const { workers, notify } = this.#setup;
    const store = new SqliteStore(path);
    if (store.connection.isReadOnly) return { path, store, index: new ReadOnlyIndex(store, workers, notify), workers };
    if (path !== IN_MEMORY && isOnNetworkDrive(path))
      notify(
        `${path} is on a network drive, where WAL is unsafe, so it uses a rollback journal: searches and writes wait for each other, and rely on the drive's locks; a local disk is faster and safer`,
      );
    return { path, store, index: new EmbeddedIndex(store.segments, workers), workers };
  }
}
