import { existsSync } from "node:fs";
import { type LoggedSearch, SearchLog } from "../../storage/sqlite/search-log.ts";

export interface LogBatch {
  path: string;
  keepMs: number;
  searches: LoggedSearch[];
}

/** The file is open only meanwhile, so that its owner can delete it under a running server. */
export function write({ path, keepMs, searches }: LogBatch): void {
  if (searches.length === 0 && !existsSync(path)) return;
  const log = new SearchLog(path);
  try {
    log.write(searches);
    log.expire(keepMs);
  } finally {
    log.close();
  }
}
