import { INFIX, OPERATOR, SIGNED } from "../../src/analysis/token-kinds";
import { FIELD_COUNT, TITLE } from "../../src/index/field-format";
import { Tokenizer } from "../analysis/tokenize";
import { List, zeros } from "../base/list";
import { EMPTY, Text } from "../base/text";
import { TextMap } from "../base/text-map";
import { TermConsumer } from "./inverter";
import { nameHashIn } from "./label-names";
import { OutlineWriter } from "./outline-writer";

/** Gives each word of a document its position, and notes what stands where. */
@unmanaged
export class PassageWriter {
  readonly outline: OutlineWriter = new OutlineWriter();
  /** By field, how many words it has, and then how many positions the document takes. */
  readonly lengths: List<i32> = zeros<i32>(FIELD_COUNT + 1);
  private readonly tokenizer: Tokenizer = new Tokenizer();
  /** By sign, the number of the last document that had it in its code. */
  private readonly signsInCode: TextMap<i32> = new TextMap<i32>();
  private documentCount: i32 = 0;
  // These are of the last passage.
  private text: Text = EMPTY;
  private block: i32 = 0;
  private firstPosition: i32 = 0;
  private readonly wordStarts: List<i32> = new List<i32>();

  constructor(readonly consumer: TermConsumer) {}

  startDocument(): void {
    this.documentCount++;
    this.outline.start();
    for (let i = 0; i < this.lengths.length; i++) this.lengths[i] = 0;
  }

  /**
   * Adds a run of text that no phrase may leave. `block` never falls from one passage to the next, and `isShown` says
   * that this is its text, from which a snippet may be cut. From `codeStart` on it is a listing, or arguments.
   */
  addPassage(text: Text, field: i32, block: i32, isShown: bool, codeStart: i32): void {
    const tokenizer = this.tokenizer;
    const outline = this.outline;
    const wordStarts = this.wordStarts;
    const first = this.lengths[FIELD_COUNT];
    tokenizer.run(text, first);
    wordStarts.length = 0;
    for (let i = 0; i < tokenizer.tokens.length; i++) {
      const token = tokenizer.tokenAt(i);
      const kind = token.kind;
      const isSignInCode = kind === INFIX || (token.start >= codeStart && (kind === OPERATOR || kind === SIGNED));
      if (isSignInCode && !this.isNewSign(text.start + 2 * token.start, text.start + 2 * token.end)) continue;
      const hash = this.consumer.addToken(text, token, field);
      if (token.position - first < wordStarts.length) continue;
      wordStarts.push(token.start);
      if (isShown || field === TITLE) outline.sketch.add(hash);
      if (isShown && token.position >= outline.checkpointDue)
        outline.addCheckpoint(token.position, block, token.position === first ? 0 : token.start);
    }
    this.text = text;
    this.block = block;
    this.firstPosition = first;
    this.lengths[field] += tokenizer.position - first;
    // The unused position keeps a phrase from running on into the next passage.
    this.lengths[FIELD_COUNT] = tokenizer.position + 1;
  }

  /** Labels a range of the last passage. Labels must come in rising order. */
  addLabel(kind: i32, start: i32, end: i32): void {
    const from = this.wordsBefore(start);
    const length = this.wordsBefore(end) - from;
    if (length <= 0) return;
    const nameHash = nameHashIn(this.text.slice(start, end), kind);
    this.outline.addLabel(kind, this.firstPosition + from, length, this.block, nameHash);
  }

  /** Code uses a sign again and again, and only the text around it explains the sign. So all its uses count as one. */
  private isNewSign(start: usize, end: usize): bool {
    const entry = this.signsInCode.entryAt(start, end);
    const isNew = this.signsInCode.isNew || entry.value !== this.documentCount;
    entry.value = this.documentCount;
    return isNew;
  }

  private wordsBefore(offset: i32): i32 {
    let count = 0;
    while (count < this.wordStarts.length && this.wordStarts[count] < offset) count++;
    return count;
  }
}
