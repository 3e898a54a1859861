// Turns a story of a Word file into paragraphs ([MS-DOC] 2.4, "Document Content").
import { decodeCodePage } from "../office/code-pages.ts";
import { textOfInstruction, type WordParagraph } from "../office/word-paragraphs.ts";
import { asSuperscript } from "../superscripts.ts";
import { codePageOfText, codePagesOfFonts } from "./doc-encoding.ts";
import type { DocFile, Story } from "./doc-file.ts";
import type { Modifiers } from "./doc-modifiers.ts";
import { type Piece, readPieces } from "./doc-pieces.ts";
import { FormattedRuns } from "./doc-runs.ts";
import { DocStyles } from "./doc-styles.ts";

const MARK = { cell: 0x07, section: 0x0c, paragraph: 0x0d, fieldStart: 0x13, fieldResult: 0x14, fieldEnd: 0x15 };
const FIRST_PRINTABLE = 0x20;
/** What the other control characters show, if not a space: a note's mark, a comment's, and two kinds of hyphen. */
const CHARACTERS: Record<number, string | undefined> = { 2: asSuperscript(""), 5: "", 30: "-", 31: "" };
const SUPERSCRIPT = 1;

/** Text in one format, or else one control character. */
interface Token {
  text: string;
  control?: number;
  offset: number;
  piece: Piece;
}

export class DocParagraphReader {
  readonly #file: DocFile;
  readonly #pieces: Piece[];
  readonly #codePage: number;
  readonly #codePagesOfFonts: (number | undefined)[];
  readonly #characterRuns: FormattedRuns;
  readonly #paragraphRuns: FormattedRuns;
  readonly #styles: DocStyles;

  constructor(file: DocFile, codePageOfProperties: number | undefined) {
    this.#file = file;
    this.#pieces = readPieces(file);
    this.#codePage = codePageOfText(file, this.#pieces, codePageOfProperties);
    this.#codePagesOfFonts = codePagesOfFonts(file);
    this.#characterRuns = new FormattedRuns(file, "characterPages");
    this.#paragraphRuns = new FormattedRuns(file, "paragraphPages");
    this.#styles = new DocStyles(file);
  }

  *paragraphsOf(story: Story): Generator<WordParagraph> {
    let text = "";
    // For each open field, its instruction so far, or null once its result has begun.
    const fields: (string | null)[] = [];
    let openInstructions = 0;
    const write = (more: string): void => {
      if (openInstructions === 0) text += more;
      else if (fields[fields.length - 1] !== null) fields[fields.length - 1] += more;
    };
    for (const token of this.#tokensOf(story)) {
      const { control } = token;
      if (control === MARK.fieldStart) {
        fields.push("");
        openInstructions++;
      } else if (control === MARK.fieldResult || control === MARK.fieldEnd) {
        const instruction = fields.pop();
        if (instruction !== undefined && control === MARK.fieldResult) fields.push(null);
        if (typeof instruction !== "string") continue;
        openInstructions--;
        write(textOfInstruction(instruction));
      } else if (control === MARK.paragraph || control === MARK.cell || control === MARK.section) {
        yield this.#paragraph(text, token);
        text = "";
      } else write(token.text);
    }
    yield { text, tableDepth: 0 };
  }

  /** A paragraph's format is that of the mark at its end. */
  #paragraph(text: string, { control, offset, piece }: Token): WordParagraph {
    const modifiers = { ...this.#paragraphRuns.at(offset).modifiers, ...piece.modifiers };
    const endsRow = (control === MARK.cell && modifiers.endsRow) || modifiers.endsInnerRow;
    const endsCell = control === MARK.cell || modifiers.endsInnerCell;
    return {
      ...this.#styles.roleOf(modifiers),
      text,
      tableDepth: modifiers.tableDepth || (modifiers.inTable || endsCell ? 1 : 0),
      ends: endsRow ? "row" : endsCell ? "cell" : undefined,
    };
  }

  *#tokensOf({ start, end }: Story): Generator<Token> {
    const { main } = this.#file;
    for (const piece of this.#pieces) {
      const width = piece.characterBytes;
      const codeAt = (offset: number): number => (width === 1 ? main[offset] : main[offset] | (main[offset + 1] << 8));
      const last = piece.offset + (Math.min(end, piece.end) - piece.start) * width;
      for (let offset = piece.offset + Math.max(0, start - piece.start) * width; offset < last; ) {
        const run = this.#characterRuns.at(offset);
        const modifiers = { ...run.modifiers, ...piece.modifiers };
        const limit = Math.min(last, run.end);
        let next = offset;
        while (next < limit && codeAt(next) >= FIRST_PRINTABLE) next += width;
        if (next > offset) yield { text: this.#textOf(main.subarray(offset, next), width, modifiers), offset, piece };
        if (next < limit) {
          const control = codeAt(next);
          yield { text: isLeftOut(modifiers) ? "" : (CHARACTERS[control] ?? " "), control, offset: next, piece };
          next += width;
        }
        offset = next;
      }
    }
  }

  #textOf(bytes: Buffer, characterBytes: number, modifiers: Modifiers): string {
    if (isLeftOut(modifiers)) return "";
    const codePage = this.#codePagesOfFonts[modifiers.font ?? -1] ?? this.#codePage;
    const text = characterBytes === 2 ? bytes.toString("utf16le") : decodeCodePage(bytes, codePage);
    return modifiers.script === SUPERSCRIPT ? asSuperscript(text) : text;
  }
}

/** An operand of 1 turns a property on, and so does 0x81, which inverts the style's. */
function isLeftOut({ deleted = 0, hidden = 0 }: Modifiers): boolean {
  return ((deleted | hidden) & 1) === 1;
}
