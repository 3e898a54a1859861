import { ItsyError } from "../base/errors.ts";
import { checkIndex } from "../indexing/check-index.ts";
import { restore } from "../store/sqlite/backup.ts";
import { hasContent } from "../store/sqlite/connection.ts";
import { SqliteStore } from "../store/sqlite/store.ts";

/** It works on paths and not on an open engine, as the file to be replaced may be too damaged to open. */
export async function restoreFile(from: string, to: string): Promise<void> {
  if (!hasContent(from)) throw new ItsyError("not-found", `there is no backup at ${from}; check the path`);
  const refuse = (problem: string): ItsyError =>
    new ItsyError("input", `${from} was not restored, and nothing was changed: ${problem}`);
  let backup: SqliteStore | undefined;
  try {
    backup = new SqliteStore(from);
    const { segments } = backup;
    const [problem] = [...(await backup.check()), ...segments.read(() => checkIndex(segments))];
    if (problem) throw new ItsyError("database", problem);
  } catch (error) {
    await backup?.close();
    throw error instanceof ItsyError ? refuse(error.message.split(";", 1)[0]) : error;
  }
  await restore(backup.connection, to).finally(() => backup.close());
}
