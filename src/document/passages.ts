// A page as the stretches of text that can stand alone as an answer.
import { type Block, textOf } from "./document.ts";
import { shorten } from "./plain-text.ts";

/** Blocks are joined up to this length, and a longer one is cut. */
export const MAX_PASSAGE_LENGTH = 1200;

/** A block shorter than this says little without the next. */
const SHORT_BLOCK = 60;
/** A paragraph that starts so leans on the one before it, and joins it unless the two would pass this length. */
const REFERS_BACK =
  /^(?:This|These|That|It|They|Here|However|Otherwise|For (?:example|instance)|To do (?:this|that|so))\b/;
const MAX_JOINED_LENGTH = 700;
const SENTENCE_END = /\n|[.!?](?=\s)|[。！？]/g;

export interface TextPassage {
  /** Verbatim, with a blank line between two blocks. */
  text: string;
  /** Its first block, and the one after its last. */
  start: number;
  end: number;
  /** Where `text` starts in those blocks, if they were too long and were cut. */
  offset: number;
  /** The headings and the term that it stands under, the nearest last. */
  context: readonly Block[];
  /** Whether it is the first thing said under the last of these. */
  isLead: boolean;
}

export function* splitIntoPassages(blocks: readonly Block[], maxLength = MAX_PASSAGE_LENGTH): Generator<TextPassage> {
  let headings: Block[] = [];
  let context = headings;
  let isLead = true;
  const isBoxLabel = boxLabelTest(blocks);
  for (let start = 0, end = 1; start < blocks.length; start = end++) {
    const first = blocks[start];
    if (first.kind === "heading") {
      if (isBoxLabel(first)) continue;
      headings = [...headings.filter(({ level = 1 }) => level < (first.level ?? 1)), first];
      [context, isLead] = [headings, true];
      continue;
    }
    if (first.kind === "definition") [context, isLead] = [[...headings, first], true];
    // The list of terms has ended.
    else if (context !== headings && first.section !== blocks[start - 1].section) context = headings;
    let { length } = first.text;
    for (; end < blocks.length && belongsWith(blocks, start, end, length); end++) {
      length += blocks[end].text.length + 2;
      // A term is nothing without its description, however long that is.
      if (length > maxLength && (blocks[end - 1].kind !== "definition" || end - start > 8)) break;
    }
    for (const piece of piecesOf(textOf(blocks.slice(start, end)), maxLength)) {
      yield { ...piece, start, end, context, isLead };
      isLead = false;
    }
  }
}

/** Where sections can be linked to, a one-word heading that cannot, such as "Note", labels a box inside a section. */
function boxLabelTest(blocks: readonly Block[]): (heading: Block) => boolean {
  const hasAnchors = blocks.some(({ kind, anchor }) => kind === "heading" && anchor !== undefined);
  return ({ anchor, text }) => hasAnchors && anchor === undefined && !text.includes(" ");
}

/** Whether the block at `at` goes on from those since `start`, which have `length` characters. */
function belongsWith(blocks: readonly Block[], start: number, at: number, length: number): boolean {
  const [first, last, next] = [blocks[start], blocks[at - 1], blocks[at]];
  if (next.kind === "heading" || next.page !== first.page) return false;
  if (last.kind === "definition") return true;
  if (first.cell && next.cell) return first.cell.table === next.cell.table && first.cell.row === next.cell.row;
  if (next.kind === "definition" || next.section !== last.section || first.cell || next.cell) return false;
  if (next.kind === "code" || /[:：?？]$/.test(last.text)) return true;
  if (length + next.text.length <= MAX_JOINED_LENGTH && REFERS_BACK.test(next.text)) return true;
  // A list stays with the sentence that announces it, and a sentence that a sample breaks goes on after it.
  if (last.item && next.item && !first.item) return true;
  if (last.kind === "code") return /^\p{Ll}/u.test(next.text);
  return at === start + 1 && first.text.length < SHORT_BLOCK && !/[.!。！]$/.test(first.text);
}

function* piecesOf(text: string, maxLength: number): Generator<Pick<TextPassage, "text" | "offset">> {
  const leastLength = maxLength >> 1;
  let at = 0;
  while (text.length - at > maxLength) {
    const window = shorten(text.slice(at, at + maxLength + 1), maxLength);
    SENTENCE_END.lastIndex = leastLength;
    const stop = SENTENCE_END.exec(window)?.index ?? window.lastIndexOf(" ");
    const length = stop >= leastLength ? stop + 1 : window.length;
    yield { text: window.slice(0, length).trimEnd(), offset: at };
    at += length;
    while (text[at] === "\n" || (text[at] === " " && text[at - 1] !== "\n")) at++;
  }
  yield { text: text.slice(at), offset: at };
}
