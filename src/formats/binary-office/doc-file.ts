// Finds the parts of a Word file through its File Information Block ([MS-DOC] 2.5).
import { UnreadableDocumentError } from "../../document/document.ts";
import { damaged, encrypted } from "../office/zip.ts";
import { unlessDamaged } from "./bounds.ts";
import type { CompoundFile } from "./compound-file.ts";

const FIB = { version: 2, language: 6, flags: 10, characterSet: 20, textStart: 24 };
const FLAG = { isFastSaved: 0x4, isEncrypted: 0x100, usesTable1: 0x200, isUnicode: 0x1000 };
const VERSION = { word6: 101, word95: 105 };
const MACINTOSH_CHARACTER_SET = 256;
/** Where the stories' lengths start, and where the parts' offsets and lengths do. */
const LAYOUT = { word6: { stories: 0x34, parts: 0x58 }, word97: { stories: 0x4c, parts: 0x9a } };
const PARTS = {
  styles: 1,
  characterPages: 12,
  paragraphPages: 13,
  fonts: 15,
  pieces: 33,
  drawings: 50,
  lists: 73,
  listUses: 74,
};
const STORIES = ["body", "footnotes", "headers", "macros", "comments", "endnotes", "boxes", "headerBoxes"] as const;

/** A range of character positions. The stories follow each other in one text. */
export interface Story {
  name: (typeof STORIES)[number];
  start: number;
  end: number;
}

export class DocFile {
  /** The stream with the text and the pages of formatting. */
  readonly main: Buffer;
  /** Whether it is from Word 6 or 95, which have one stream, no Unicode as a rule, and shorter codes. */
  readonly isWord6: boolean;
  readonly stories: Story[] = [];
  readonly #file: CompoundFile;
  readonly #table: Buffer;
  readonly #flags: number;
  #data: Buffer | undefined;

  constructor(file: CompoundFile) {
    this.#file = file;
    this.main = file.stream("WordDocument");
    // The high byte of the signature is 0xa5, or 0xa6 in East Asian versions of Word 95. Word 6 for the Mac has 0x80.
    if (![0xa5, 0xa6, 0x80, 0x81].includes(this.main[1])) throw damaged("its header is invalid");
    const version = this.main.readUInt16LE(FIB.version);
    if (version < VERSION.word6) throw new UnreadableDocumentError("unreadable", "it is from a Word before version 6");
    this.#flags = this.main.readUInt16LE(FIB.flags);
    if (this.#flags & FLAG.isEncrypted) throw encrypted();
    this.isWord6 = version <= VERSION.word95;
    this.#table = this.isWord6 ? this.main : file.stream(this.#flags & FLAG.usesTable1 ? "1Table" : "0Table");
    for (const [i, name] of STORIES.entries()) {
      const start = this.stories.at(-1)?.end ?? 0;
      this.stories.push({ name, start, end: start + this.main.readUInt32LE(this.#layout.stories + 4 * i) });
    }
  }

  /** What Word 6 says of its text, which it lists in pieces only after a fast save. */
  get word6Text(): { start: number; isInPieces: boolean; isUnicode: boolean; isMacintosh: boolean; language: number } {
    return {
      start: this.main.readUInt32LE(FIB.textStart),
      isInPieces: (this.#flags & FLAG.isFastSaved) !== 0,
      isUnicode: (this.#flags & FLAG.isUnicode) !== 0,
      isMacintosh: this.main.readUInt16LE(FIB.characterSet) === MACINTOSH_CHARACTER_SET,
      language: this.main.readUInt16LE(FIB.language),
    };
  }

  /** The stream with pictures, and with the formatting that is too long for its page. */
  get data(): Buffer {
    this.#data ??= unlessDamaged(() => this.#file.stream("Data")) ?? Buffer.alloc(0);
    return this.#data;
  }

  /** With `toEnd`, all that follows the part comes too, unless the part is empty. */
  part(name: keyof typeof PARTS, toEnd = false): Buffer {
    if (this.isWord6 && PARTS[name] > PARTS.pieces) return Buffer.alloc(0);
    const at = this.#layout.parts + 8 * PARTS[name];
    const [start, length] = [this.main.readUInt32LE(at), this.main.readUInt32LE(at + 4)];
    return this.#table.subarray(start, toEnd && length > 0 ? undefined : start + length);
  }

  get #layout(): { stories: number; parts: number } {
    return this.isWord6 ? LAYOUT.word6 : LAYOUT.word97;
  }
}
