import { codeOf, ItsyError, messageOf } from "../../base/errors.ts";

export function foreignFile(path: string): ItsyError {
  return new ItsyError("database", `${path} is not an itsy database, and was left alone; name another file with --db`);
}

export function missingFile(path: string): ItsyError {
  return new ItsyError(
    "not-found",
    `there is no database at ${path}; make one with "itsy crawl URL", or name one with --db`,
  );
}

export function readOnlyFile(path: string): ItsyError {
  return new ItsyError(
    "database",
    `${path} is read-only, so nothing was changed; to change it, itsy needs to write to that file and to its folder`,
  );
}

export function lockedFile(path: string): ItsyError {
  return new ItsyError("busy", `${path} is locked by another program; close it and try again`);
}

export function isDamage(error: unknown): boolean {
  return codeOf(error instanceof ItsyError ? error.cause : error).startsWith("SQLITE_CORRUPT");
}

/** SQLite's error in words that say what to do, if it is one that a user can do something about. */
export function explainSqliteError(error: unknown, path: string): unknown {
  const code = codeOf(error);
  const as = (message: string): ItsyError => new ItsyError("database", message, { cause: error });
  if (code === "MODULE_NOT_FOUND")
    return as(
      `SQLite's binary is not installed for Node ${process.versions.node}; install itsy again with this Node, and add --foreground-scripts to see why if it is still missing`,
    );
  if (code === "SQLITE_NOTADB") return foreignFile(path);
  if (isDamage(error))
    return as(`${path} is damaged; bring back a copy with "itsy restore", or move it away and crawl again`);
  if (code === "SQLITE_FULL" || code === "ENOSPC" || code.startsWith("SQLITE_IOERR")) {
    return as(
      `cannot write ${path}: the disk is full or failing (${messageOf(error)}); make room, then run the same command to carry on`,
    );
  }
  if (code.startsWith("SQLITE_BUSY")) return lockedFile(path);
  if (code === "EACCES" && (error as NodeJS.ErrnoException).syscall === "access")
    return as(`cannot read ${path} (permission denied); its owner can let others read it with chmod`);
  if (/^(?:SQLITE_(?:CANTOPEN|READONLY|PERM)|EACCES|EPERM|EROFS|ENOTDIR|EEXIST)/.test(code)) {
    return as(`cannot use ${path} (${messageOf(error)}); itsy needs to write to that file and to its folder`);
  }
  return error;
}
