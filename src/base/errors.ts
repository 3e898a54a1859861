/** What kind of thing went wrong. `usage` means that the caller's arguments are at fault. */
export type ErrorCode = "usage" | "not-found" | "database" | "busy" | "input";

/** A failure whose message is one line for a person: the cause, then the way out. */
export class ItsyError extends Error {
  override readonly name = "ItsyError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function refuseUsage(message: string): never {
  throw new ItsyError("usage", message);
}

export function isItsyError(error: unknown, code: ErrorCode): error is ItsyError {
  return error instanceof ItsyError && error.code === code;
}

/** Whether a call to the operating system failed, such as one to read a file. */
export function isSystemError(error: unknown): boolean {
  return error instanceof Error && "syscall" in error;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` that Node, undici and SQLite put on their errors, or "". */
export function codeOf(error: unknown): string {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : "";
}
