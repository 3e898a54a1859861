// The words of a page's blocks that are listed as keywords: those that are suggested, and those that may be compounds.
import { ALPHABETIC, COMBINING, CONNECTING, NUMERIC } from "../../src/base/character-properties";
import { CODE, DEFINITION, HEADING, TEXT } from "../../src/document/block-format";
import { HYPHEN, LEFT_PARENTHESIS } from "../base/ascii";
import { List } from "../base/list";
import { Text } from "../base/text";
import { TextMap } from "../base/text-map";
import { findAny, isAsciiLetter, isWordUnit, skipAll, widthOf } from "../base/unicode";
import { Block } from "../document/block";
import { TermConsumer } from "./inverter";

/** Each gives a word's keyword, which is empty if the word is not listed. */
declare function suggestionKeyword(word: Text): Text;
declare function compoundKeyword(word: Text): Text;

const MAX_HEADING_LENGTH = 120;
const STARTS_WORD = ALPHABETIC | CONNECTING;
const IN_WORD = STARTS_WORD | COMBINING | NUMERIC;

@unmanaged
export class WordListWriter {
  // Each word's keyword, so that the host is asked once.
  private readonly suggestions: TextMap<Text> = new TextMap<Text>();
  private readonly compounds: TextMap<Text> = new TextMap<Text>();
  private readonly found: List<Text> = new List<Text>();

  constructor(private readonly consumer: TermConsumer) {}

  addSuggestions(blocks: List<Block>): void {
    for (let i = 0; i < blocks.length; i++) {
      const block = blocks[i];
      if (block.isLinked || block.kind === TEXT || block.kind === CODE) continue;
      this.found.length = 0;
      if (block.kind === HEADING) {
        if (block.text.length <= MAX_HEADING_LENGTH) this.findWords(block.text);
      } else if (block.text.at(0) === HYPHEN) this.findOptions(block.text);
      else if (block.kind === DEFINITION && !block.anchor.isEmpty) this.findDefinedName(block.text);
      for (let j = 0; j < this.found.length; j++) this.consumer.addKeyword(this.found[j], false);
    }
  }

  /** Lists the runs of at least `leastLength` letters. */
  addCompounds(text: Text, leastLength: i32): void {
    for (let start = findAny(text, 0, ALPHABETIC); start < text.length; ) {
      const end = skipAll(text, start, ALPHABETIC);
      if (end - start >= leastLength) {
        const entry = this.compounds.entryAt(text.start + 2 * start, text.start + 2 * end);
        if (this.compounds.isNew) entry.value = compoundKeyword(entry);
        this.consumer.addKeyword(entry.value, false);
      }
      start = findAny(text, end, ALPHABETIC);
    }
  }

  /** Those of two characters or more, before any arguments. */
  private findWords(label: Text): void {
    const text = label.slice(0, label.find(LEFT_PARENTHESIS));
    for (let start = findAny(text, 0, STARTS_WORD); start < text.length; ) {
      const end = skipAll(text, start, IN_WORD);
      if (end - start > widthOf(text.pointAt(start))) this.find(text, start, end);
      start = findAny(text, end, STARTS_WORD);
    }
  }

  /** A defined name is the last before its arguments, as in "class shop.Basket(owner)", or else the first. */
  private findDefinedName(term: Text): void {
    const signature = term.slice(0, min(term.length, MAX_HEADING_LENGTH));
    this.findWords(signature);
    if (this.found.length === 0) return;
    if (signature.find(LEFT_PARENTHESIS) < signature.length) this.found[0] = this.found.last;
    this.found.length = 1;
  }

  /** Long options, such as `--dry-run`. */
  private findOptions(text: Text): void {
    for (let start = text.findLiteral("--", 0); start < text.length; ) {
      let end = start + 1;
      if (isAsciiLetter(text.at(start + 2))) {
        while (isWordUnit(text.at(end)) || text.at(end) === HYPHEN) end++;
        this.find(text, start, end);
      }
      start = text.findLiteral("--", end);
    }
  }

  private find(text: Text, start: i32, end: i32): void {
    const entry = this.suggestions.entryAt(text.start + 2 * start, text.start + 2 * end);
    if (this.suggestions.isNew) entry.value = suggestionKeyword(entry);
    if (!entry.value.isEmpty) this.found.push(entry.value);
  }
}
