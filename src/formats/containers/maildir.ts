// A Maildir has a file for each message. It is in `new/` until it is seen, and then in `cur/`, with flags after its name.
import { extensionOfName, fileTypeOfName, PICTURE_TYPES } from "../file-types.ts";
import { mediaTypeOfName } from "../media-type.ts";
import { MESSAGE_TYPE } from "./container-types.ts";

/** Where a colon cannot be in a name, programs put another sign before the flags. */
const MESSAGE_PATH = /^(?<folder>(?:.*\/)?)(?:cur|new)\/(?<name>[^/]+?)(?<flags>[:;!]2,[A-Za-z]*)?$/s;
/** A time, something unique, and the name of a host. */
const UNIQUE_NAME = /^\d{9,}[._][^.]*\./;
/** The host's name may end like a file's, in `.org` or `.pl`. */
const USUAL_NAME = /^\d{9,}\.(?:[MRV][\da-f]+[A-Z]|\d+_\d+\.)/;

/** The path that stands for a message, whichever flags it has. Null for any other file. */
export function maildirPathOf(path: string): string | null {
  if (!path.includes("cur/") && !path.includes("new/")) return null;
  const { folder, name, flags } = MESSAGE_PATH.exec(path)?.groups ?? {};
  if (name === undefined) return null;
  const isOtherFile = fileTypeOfName(name) !== undefined || PICTURE_TYPES.has(extensionOfName(name));
  return flags || USUAL_NAME.test(name) || (UNIQUE_NAME.test(name) && !isOtherFile) ? `${folder}cur/${name}` : null;
}

/** As `mediaTypeOfName`, for a path with `/` between its folders. */
export function mediaTypeOfPath(path: string): string | undefined {
  return maildirPathOf(path) === null ? mediaTypeOfName(path.slice(path.lastIndexOf("/") + 1)) : MESSAGE_TYPE;
}
