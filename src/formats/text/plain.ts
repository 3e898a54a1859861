import type { Block } from "../../document/document.ts";
import { manyLines, paragraphsOf } from "../../document/plain-text.ts";
import { BlockListBuilder } from "../block-list.ts";
import type { DocumentFile, ReaderResult } from "../readers.ts";
import { decodeText } from "./decode.ts";

/** Making a snippet decompresses a whole block, so long texts are split into blocks of about this length. */
const TARGET_BLOCK_LENGTH = 8192;
/** An underlined and optionally overlined heading, as in reStructuredText and many READMEs. */
const UNDERLINED_HEADING = /^(?:([=\-~^*#])\1{2,200}\n)?(.{1,200})\n(([=\-~^*#])\4{2,200}) *(?:\n|$)/;
/** In Org and AsciiDoc, the number of leading `*` or `=` is the heading's level. */
const PREFIXED_HEADING: Record<string, RegExp | undefined> = {
  org: /^(\*{1,9}) (.{1,200})(?:\n|$)/,
  adoc: /^(={1,6}) (.{1,200})(?:\n|$)/,
};

export function readPlainText(file: DocumentFile): ReaderResult {
  const list = new BlockListBuilder();
  // As in reStructuredText, underline styles get their levels in order of first appearance.
  const underlineStyles: string[] = [];
  const takeHeading = (text: string): number => {
    const marked = PREFIXED_HEADING[file.type]?.exec(text);
    if (marked) return list.add(marked[2], { level: marked[1].length }) ? marked[0].length : 0;
    const [whole, above = "", heading, underline] = UNDERLINED_HEADING.exec(text) ?? [];
    if (!whole || underline.length < heading.trim().length - 2 || !/\p{L}/u.test(heading)) return 0;
    if (!underlineStyles.includes(above + underline[0])) underlineStyles.push(above + underline[0]);
    list.add(heading, { level: underlineStyles.indexOf(above + underline[0]) + 1 });
    return whole.length;
  };
  for (const paragraph of paragraphsOf(decodeText(file))) {
    let rest = paragraph.text;
    for (let length = takeHeading(rest); length > 0; length = takeHeading(rest)) rest = rest.slice(length);
    for (const text of splitLongText(rest)) if (text.trim() !== "") list.push({ kind: "text", text });
  }
  const { blocks } = list;
  // Only these formats define the first heading to be the title.
  const hasTitle = file.type === "rst" || file.type === "adoc";
  return { blocks, title: hasTitle ? blocks.find(({ kind }) => kind === "heading")?.text : undefined };
}

export function readCode(file: DocumentFile): ReaderResult {
  const source = decodeText(file);
  const [blocks, firstLines]: [Block[], number[]] = [[], []];
  let [start, line] = [0, 1];
  for (const piece of splitLongText(source)) {
    const text = manyLines(piece);
    if (text !== "") {
      blocks.push({ kind: "code", text });
      firstLines.push(line + lineEndsIn(piece.slice(0, piece.search(/[^\s\p{Cc}]/u))));
    }
    // One character lies between two pieces.
    line += lineEndsIn(source.slice(start, start + piece.length + 1));
    start += piece.length + 1;
  }
  return { blocks, firstLines };
}

function lineEndsIn(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** Splits a long text at blank lines, or else at line ends, or else at spaces. */
export function* splitLongText(text: string): Generator<string> {
  let start = 0;
  for (let from = TARGET_BLOCK_LENGTH; from + TARGET_BLOCK_LENGTH < text.length; from += TARGET_BLOCK_LENGTH) {
    const window = text.slice(from, from + TARGET_BLOCK_LENGTH);
    const cut = ["\n\n", "\n", " "].map((gap) => window.indexOf(gap)).find((index) => index >= 0);
    if (cut === undefined) continue;
    yield text.slice(start, from + cut);
    from += cut;
    start = from + 1;
  }
  yield text.slice(start);
}
