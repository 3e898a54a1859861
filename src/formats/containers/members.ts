// Lists the files and messages in a container, and in the containers within it.
import { UnreadableDocumentError } from "../../document/document.ts";
import { MIB } from "../limits.ts";
import { ByteStream, bytesInMemory, chunksOf, type RandomAccess } from "./bytes.ts";
import {
  type ContainerFormat,
  containerFormatOf,
  containerFormatOfName,
  HEAD_BYTES,
  isTar,
  mayBeContainer,
  unpackedName,
} from "./container-types.ts";
import { decompress } from "./decompress.ts";
import type { Entry } from "./entry.ts";
import { Expansion, MAX_NESTING } from "./expansion.ts";
import { mboxEntries } from "./mbox.ts";

/** A zip's directory is at its end, so one that lies in another container is held in memory. */
const MAX_INNER_ZIP_BYTES = 256 * MIB;
const MAX_NAME_LENGTH = 1000;

export interface Container {
  name: string;
  format: ContainerFormat;
  bytes: RandomAccess;
}

/** Its content can be read until the next member is asked for. */
export interface Member extends Omit<Entry, "name"> {
  /** Its path in each container, from the outermost in. */
  names: string[];
  /** Set if it is a container itself. Its members have come before it, and have used up its content. */
  opened?: Opened;
}

export interface Opened {
  format: ContainerFormat;
  /** Why not all of it could be read. */
  problem: UnreadableDocumentError | null;
}

export interface MemberOptions {
  /** A longer message is cut off. */
  maxMessageBytes: number;
  /** Whether a member that is a container is to be opened. The default is that all are. */
  opens?(names: readonly string[]): boolean;
  /** For a mailbox: where to start, and the names of the messages before that. */
  resume?: { offset: number; names: Iterable<string> };
  /** For containers that are to count against one limit, such as the attachments of a message. */
  expansion?: Expansion;
  signal?: AbortSignal;
}

type Walk = MemberOptions & { expansion: Expansion };

/** Throws `UnreadableDocumentError` where the container is damaged or passes a limit, after the members before that. */
export function membersOf({ name, format, bytes }: Container, options: MemberOptions): AsyncGenerator<Member> {
  const walk = { ...options, expansion: options.expansion ?? new Expansion(bytes.size, options.signal) };
  return membersAmong(entriesOf(format, name, bytes, walk), [], walk);
}

/** The same for a file in memory. It gives nothing unless the file's name or first bytes say that it is a container. */
export async function* membersOfBytes(name: string, body: Buffer, options: MemberOptions): AsyncGenerator<Member> {
  const format = mayBeContainer(name) ? containerFormatOf(body, containerFormatOfName(name)) : undefined;
  if (format) yield* membersOf({ name, format, bytes: bytesInMemory(body) }, options);
}

async function* membersAmong(entries: AsyncIterable<Entry>, above: string[], walk: Walk): AsyncGenerator<Member> {
  const taken = new UniqueNames(above.length === 0 ? walk.resume?.names : undefined);
  for await (const { name, ...entry } of entries) {
    const names = [...above, taken.add(cleaned(name))];
    try {
      const opened = entry.offset === undefined ? yield* open(entry, names, walk) : undefined;
      yield { ...entry, names, opened };
    } finally {
      await entry.content.close();
    }
    // Whoever read the content has seen a passed limit as the fault of that one member.
    walk.expansion.check();
  }
}

async function* open(
  { content, size }: Pick<Entry, "content" | "size">,
  names: string[],
  walk: Walk,
): AsyncGenerator<Member, Opened | undefined> {
  const name = names[names.length - 1].replace(/.*\//s, "");
  if (size === 0 || !mayBeContainer(name) || walk.opens?.(names) === false) return undefined;
  const format = containerFormatOf(await content.peek(HEAD_BYTES), containerFormatOfName(name));
  if (!format) return undefined;
  try {
    if (names.length >= MAX_NESTING)
      throw new UnreadableDocumentError("too-large", `it lies within ${MAX_NESTING} other archives`);
    yield* membersAmong(entriesOf(format, name, content, walk), names, walk);
    return { format, problem: null };
  } catch (error) {
    walk.expansion.check();
    if (!(error instanceof UnreadableDocumentError)) throw error;
    return { format, problem: error };
  }
}

async function* entriesOf(
  format: ContainerFormat,
  name: string,
  input: RandomAccess | ByteStream,
  walk: Walk,
): AsyncGenerator<Entry> {
  const { expansion } = walk;
  const isInner = input instanceof ByteStream;
  if (format === "zip") {
    const bytes = isInner ? bytesInMemory(await input.whole(MAX_INNER_ZIP_BYTES)) : input;
    return yield* (await import("./zip.ts")).zipEntries(bytes, expansion);
  }
  const start = isInner ? 0 : (walk.resume?.offset ?? 0);
  const chunks = isInner ? input : chunksOf(input, start);
  if (format === "tar") return yield* (await import("./tar.ts")).tarEntries(chunks, expansion);
  if (format === "mbox") {
    for await (const message of mboxEntries(chunks, walk.maxMessageBytes, start)) {
      // The size of a mailbox that is not packed is limit enough.
      expansion.addMembers(isInner ? 1 : 0);
      yield message;
    }
    return;
  }
  const content = new ByteStream(expansion.counting(decompress(format, chunks)));
  try {
    const [head, inner] = [await content.peek(HEAD_BYTES), unpackedName(name)];
    const innerFormat = isTar(head) || /\.tar$/i.test(inner) ? "tar" : containerFormatOf(head, undefined);
    if (innerFormat) yield* entriesOf(innerFormat, inner, content, walk);
    else yield { name: inner, date: null, size: null, content };
  } finally {
    await content.close();
  }
}

/** A name such as `../a` or `/etc/a` must not lead out of its container's URL. */
function cleaned(name: string): string {
  const steps = name
    .slice(-MAX_NAME_LENGTH)
    .replace(/\p{Cc}|\p{Cs}/gu, "_")
    .normalize()
    .split("/");
  return steps.filter((step) => step !== "" && step !== "." && step !== "..").join("/") || "_";
}

/** A container may have a name twice. The second `a.txt` is `a (2).txt`. */
class UniqueNames {
  readonly #counts: Map<string, number>;

  constructor(names: Iterable<string> = []) {
    this.#counts = new Map(Array.from(names, (name) => [name, 1]));
  }

  add(name: string): string {
    let [unique, count] = [name, this.#counts.get(name) ?? 1];
    while (this.#counts.has(unique)) unique = name.replace(/(?:\.\w+)?$/, ` (${++count})$&`);
    this.#counts.set(unique, 1).set(name, count);
    return unique;
  }
}
