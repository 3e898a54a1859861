// Finds a member's bytes again, in its container on disk or in the store.
import { open } from "node:fs/promises";
import { isSystemError } from "../../base/errors.ts";
import { decompressBody } from "../../document/body.ts";
import { UnreadableDocumentError } from "../../document/document.ts";
import { ByteStream, bytesInFile } from "../../formats/containers/bytes.ts";
import { containerFormatOf, containerFormatOfName, HEAD_BYTES } from "../../formats/containers/container-types.ts";
import { mediaTypeOfPath } from "../../formats/containers/maildir.ts";
import { probeMessage } from "../../formats/containers/mbox.ts";
import { type Container, membersOf } from "../../formats/containers/members.ts";
import { containerInResponse } from "../../formats/containers/response.ts";
import { MAX_FILE_BYTES } from "../../formats/limits.ts";
import { fileNameOf } from "../../formats/media-type.ts";
import type { MemberEntry } from "../../storage/members.ts";
import type { Store } from "../../storage/store.ts";
import { containersOf, memberNames } from "../../url/members.ts";
import { isStillAFile, onDisk, SAFE_READ_FLAGS } from "../folder/paths.ts";
import { holdsSecret, takesSecretsAt } from "../lookup.ts";
import { secretInMember } from "./member-content.ts";
import { parseStamp } from "./member-stamps.ts";

export interface OpenMember {
  name: string;
  /** `application/octet-stream` for one of a type that itsy does not read. */
  mediaType: string;
  /** The caller must close it. */
  content: ByteStream;
}

/** Null if `url` is no member, if it can no longer be read, or if it is now a secret that no source was told to take. */
export async function openMember(store: Store, url: string): Promise<OpenMember | null> {
  for (const entry of containersOf(url).length > 0 ? await store.members.at(url) : []) {
    const container = await containerUrlOf(store, entry);
    if (container === undefined || (await holdsSecret(store, url))) continue;
    const names = memberNames(container, url);
    const content = new ByteStream(contentOf(store, container, names, entry));
    const path = names[names.length - 1];
    const isSecret = async (): Promise<boolean> =>
      entry.path !== null &&
      (await secretInMember({ names, content, size: null, date: null })) !== null &&
      !(await takesSecretsAt(store, entry.path));
    if ((await hasStarted(content)) && !(await isSecret())) {
      const mediaType = mediaTypeOfPath(path) ?? "application/octet-stream";
      return { name: path.slice(path.lastIndexOf("/") + 1), mediaType, content };
    }
    await content.close();
  }
  return null;
}

/** The whole of the same, or null. */
export async function readMember(store: Store, url: string): Promise<Buffer | null> {
  const member = await openMember(store, url);
  return (
    member?.content
      .whole(MAX_FILE_BYTES)
      .catch(() => null)
      .finally(() => member.content.close()) ?? null
  );
}

async function containerUrlOf(store: Store, { url, path }: MemberEntry): Promise<string | undefined> {
  for (const container of containersOf(url))
    if (path === null || (await store.pages.pathsOf(container)).includes(path)) return container;
  return undefined;
}

/** A fault near the start is better told by a status than by a download that breaks off. */
async function hasStarted(content: ByteStream): Promise<boolean> {
  try {
    if ((await content.peek(HEAD_BYTES)).length < HEAD_BYTES) await content.whole(HEAD_BYTES);
    return true;
  } catch (error) {
    if (error instanceof UnreadableDocumentError || isSystemError(error)) return false;
    throw error;
  }
}

async function* contentOf(store: Store, url: string, names: string[], entry: MemberEntry): AsyncGenerator<Buffer> {
  const { path, stamp } = entry;
  const offset = parseStamp(stamp)?.offset;
  if (path === null) {
    const response = await store.pages.response(url);
    return yield* find(
      response && containerInResponse({ ...response, body: decompressBody(response.body) }),
      names,
      offset,
    );
  }
  if (!isStillAFile(path)) throw gone();
  const handle = await open(onDisk(path), SAFE_READ_FLAGS);
  try {
    const [bytes, name] = [await bytesInFile(handle), fileNameOf(url, {})];
    const format = containerFormatOf(await bytes.read(0, HEAD_BYTES), containerFormatOfName(name));
    yield* find(format && { name, format, bytes }, names, offset);
  } finally {
    await handle.close();
  }
}

/** A message is first looked for at the `offset` where it was indexed. */
async function* find(
  container: Container | null | undefined,
  names: string[],
  offset?: number,
): AsyncGenerator<Buffer> {
  if (!container) throw gone();
  const leadsThere = (start: readonly string[]): boolean => start.every((name, i) => name === names[i]);
  const options = {
    maxMessageBytes: MAX_FILE_BYTES,
    opens: (start: readonly string[]) => start.length < names.length && leadsThere(start),
  };
  if (container.format === "mbox" && offset !== undefined && (await probeMessage(container.bytes, offset))) {
    for await (const member of membersOf(container, { ...options, resume: { offset, names: [] } })) {
      if (!leadsThere(member.names)) break;
      return yield* member.content;
    }
  }
  for await (const member of membersOf(container, options))
    if (member.names.length === names.length && leadsThere(member.names)) return yield* member.content;
  throw gone();
}

function gone(): UnreadableDocumentError {
  return new UnreadableDocumentError("unreadable", "it is no longer in its container");
}
