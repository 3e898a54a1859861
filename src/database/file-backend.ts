import { SqliteSearchIndex } from "../indexing/sqlite-search-index.ts";
import { type Backend, newBackend } from "../ingest/backend.ts";
import { IN_MEMORY } from "../storage/sqlite/connection.ts";
import { isOnNetworkDrive } from "../storage/sqlite/network-drive.ts";
import { SqliteStore } from "../storage/sqlite/store.ts";

export type FileBackend = Backend<SqliteStore>;

/** Opens one SQLite file, with the index in it. It creates the file if there is none. */
export function openFile(path: string, notify = (_message: string): void => {}): FileBackend {
  const store = new SqliteStore(path);
  if (store.connection.isReadOnly) return newBackend(path, store, readOnlyIndex(store, notify));
  if (path !== IN_MEMORY && isOnNetworkDrive(path))
    notify(
      `${path} is on a network drive, where WAL is unsafe, so it uses a rollback journal: searches and writes wait for each other, and rely on the drive's locks; a local disk is faster and safer`,
    );
  return newBackend(path, store, new SqliteSearchIndex(store.segments));
}

export async function withFile<Result>(path: string, work: (backend: FileBackend) => Promise<Result>): Promise<Result> {
  const backend = openFile(path);
  return work(backend).finally(backend.close);
}

/** The index of a file that cannot be written. One that needs rebuilding is rebuilt in a temporary copy of the file. */
function readOnlyIndex({ segments, connection }: SqliteStore, notify: (message: string) => void): SqliteSearchIndex {
  class ReadOnlyIndex extends SqliteSearchIndex {
    override async startRebuildIfNeeded(): Promise<boolean> {
      if (segments.read(() => segments.isCurrent() && !segments.isRebuilding())) return false;
      notify(
        `${connection.path} is read-only, so its index is built anew for this run alone; "itsy reindex" where it can be written does it once`,
      );
      await withFile(connection.switchToCopy(), ({ indexer }) => indexer.update());
      return false;
    }
  }
  return new ReadOnlyIndex(segments);
}
