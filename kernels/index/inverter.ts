import { BODY } from "../../src/index/field-format";
import { Token } from "../analysis/tokenize";
import { List } from "../base/list";
import { Text } from "../base/text";
import { Language, Lexicon, Variant } from "./lexicon";
import { withOccurrence } from "./marks";

/** Takes what a document is indexed under. */
export interface TermConsumer {
  /** Returns a hash of the token's folded form. */
  addToken(text: Text, token: Token, field: i32): u32;
  /** Unless it `isCounted`, a keyword is added to a document only once. */
  addKeyword(term: Text, isCounted: bool): void;
}

/** Postings lie side by side in a list of 16-byte items. */
@unmanaged
export class Posting {
  variant: Variant;
  doc: i32;
  count: i32;
  marks: i32;
}

/** Gathers postings and positions, document by document. */
export class Inverter implements TermConsumer {
  readonly lexicon: Lexicon = new Lexicon();
  readonly postings: List<v128> = new List<v128>(1 << 16);
  /** For each occurrence of a word with positions: its position in the high half, and its key's address in the low. */
  readonly occurrences: List<u64> = new List<u64>(1 << 16);
  private language: Language | null = null;
  private doc: i32 = 0;
  /** Where this document's postings start. */
  private firstPosting: i32 = 0;

  /** Documents must come in rising order. */
  startDocument(doc: i32, language: Text): void {
    this.doc = doc;
    this.firstPosting = this.postings.length;
    this.language = this.lexicon.languageOf(language);
  }

  addToken(text: Text, token: Token, field: i32): u32 {
    const variant = this.variantOf(text, token);
    if (variant.word) this.count(variant, field, 1);
    if (variant.hasPositions) this.occurrences.push((u64(token.position) << 32) | u64(changetype<usize>(variant.word)));
    return variant.hash;
  }

  /** Adds a token `weight` times, without a position. */
  addWeighted(text: Text, token: Token, weight: i32): void {
    const variant = this.variantOf(text, token);
    if (variant.word) this.count(variant, BODY, weight);
  }

  addKeyword(term: Text, isCounted: bool): void {
    const variant = this.lexicon.keywordOf(term);
    if (isCounted || variant.lastPosting < this.firstPosting) this.count(variant, BODY, 1);
  }

  @inline private variantOf(text: Text, token: Token): Variant {
    const language = changetype<Language>(this.language);
    return this.lexicon.variantOf(text.start + 2 * token.start, text.start + 2 * token.end, language);
  }

  @inline private count(variant: Variant, field: i32, times: i32): void {
    if (variant.lastPosting < this.firstPosting) {
      variant.lastPosting = this.postings.length;
      variant.postingCount++;
      this.postings.push(i32x4(changetype<i32>(variant), this.doc, 0, 0));
    }
    const posting = changetype<Posting>(this.postings.addressOf(variant.lastPosting));
    posting.count += times;
    if (field !== BODY) posting.marks = withOccurrence(posting.marks, field);
  }
}
