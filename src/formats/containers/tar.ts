import { isUtf8 } from "node:buffer";
import { pipeline, type Writable } from "node:stream";
import { extract } from "tar-stream";
import { decode } from "../decode.ts";
import { ByteStream } from "./bytes.ts";
import { asDamage, type Entry } from "./entry.ts";
import type { Expansion } from "./expansion.ts";

const DAMAGE = "its tar archive is cut short or altered";
/** The library documents these, and its types lack them. Archives older than POSIX have no signature. */
const OPTIONS = { filenameEncoding: "latin1", allowUnknownFormat: true } as Parameters<typeof extract>[0];

export async function* tarEntries(input: AsyncIterable<Buffer>, expansion: Expansion): AsyncGenerator<Entry> {
  const archive = extract(OPTIONS);
  // The stream that is read gets any error.
  pipeline(input, archive as unknown as Writable, () => {});
  try {
    for await (const entry of archive) {
      expansion.addMembers(1);
      const { name, type, size = 0, mtime, pax } = entry.header;
      const chunks = entry[Symbol.asyncIterator]() as AsyncIterator<Buffer>;
      if (type === "file" || type === "contiguous-file") {
        const content = new ByteStream(contentOf(chunks));
        // Only a PAX header says which encoding a name has.
        yield {
          name: pax && "path" in Object(pax) ? name : nameOf(name),
          date: mtime?.getTime() || null,
          size,
          content,
        };
      }
      // The next entry comes only when this one has been read to its end.
      if (type !== "directory") while (!(await chunks.next()).done);
      else entry.resume();
    }
  } catch (error) {
    throw asDamage(error, DAMAGE);
  }
}

/** Ending this does not end `chunks`, which would destroy the whole archive's stream. */
async function* contentOf(chunks: AsyncIterator<Buffer>): AsyncGenerator<Buffer> {
  try {
    for (let next = await chunks.next(); !next.done; next = await chunks.next()) yield next.value;
  } catch (error) {
    throw asDamage(error, DAMAGE);
  }
}

function nameOf(latin1: string): string {
  const bytes = Buffer.from(latin1, "latin1");
  return isUtf8(bytes) ? bytes.toString() : decode(bytes, "utf-8");
}
