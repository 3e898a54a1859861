// How well a page's title, headings and defined terms say what the query says.
import {
  DEFINITION_LABEL,
  ID_LABEL,
  LABEL_KINDS,
  LEAD_LABEL,
  NAME_LABEL,
  TITLE_LABEL,
} from "../../src/index/outline-format";
import { END } from "../../src/index/postings/format";
import { LABEL_BLOCK, LABEL_FIELDS, LABEL_FIT, LABEL_SHARE, LABELS } from "../../src/search/ranking/kernel-layout";
import { List } from "../base/list";
import { LABEL_BYTES, Label } from "./outline";
import { skipTo, Word } from "./query";
import { nameFocus, partOfName, titleContext, titleFocus, wholeTitle } from "./tuning";

@unmanaged
export class LabelMatcher {
  /** By hash, whether the query has a name with it. */
  readonly nameHashes: List<bool> = new List<bool>();
  /** The first position of any word from the last label on. */
  private nearest: i32 = 0;

  constructor(
    private readonly words: List<Word>,
    /** An operator stands in the middle of its definition, as in "json -> text". */
    private readonly isOperator: bool,
    private readonly results: List<f64>,
  ) {}

  /**
   * Finds the label of each kind that fits the query best, and says whether the title has all of the query. `siteWord`
   * names the page's site, and counts as in its title.
   */
  match(labels: List<v128>, siteWord: i32): bool {
    const words = this.words;
    for (let i = 0; i < LABEL_KINDS * LABEL_FIELDS; i++) this.results[LABELS + i] = 0;
    for (let i = 0; i < words.length; i++) {
      words[i].next = words[i].positions.first;
      words[i].nextExact = words[i].exactPositions.first;
      words[i].isInTitle = i === siteWord;
    }
    this.nearest = -1;
    for (
      let at = labels.data, end = labels.addressOf(labels.length);
      at < end && this.nearest !== END;
      at += LABEL_BYTES
    )
      if (changetype<Label>(at).end > this.nearest) this.judge(changetype<Label>(at));
    let inTitle: f64 = 0;
    for (let i = 0; i < words.length; i++) if (words[i].isInTitle) inTitle += words[i].share;
    return inTitle >= wholeTitle;
  }

  private judge(label: Label): void {
    let nearest = END;
    let share: f64 = 0;
    let fromTitle: f64 = 0;
    let covered = 0;
    let first = label.end;
    let last = -1;
    for (let i = 0; i < this.words.length; i++) {
      const word = this.words[i];
      word.next = skipTo(word.next, label.position);
      const position = load<i32>(word.next);
      nearest = min(nearest, position);
      if (position >= label.end) {
        if (word.isInTitle) fromTitle += word.share;
        continue;
      }
      if (label.kind === TITLE_LABEL) word.isInTitle = true;
      word.nextExact = skipTo(word.nextExact, label.position);
      share += word.share * (load<i32>(word.nextExact) < label.end ? 1 : word.inexactShare);
      if (position < first || position > last || covered < last - first + 1) covered++;
      first = min(first, position);
      last = max(last, position);
    }
    this.nearest = nearest;
    if (covered === 0) return;
    // A section is read under its page's title: the entry "-t" of the page "brewctl" is about "brewctl -t".
    if (label.kind !== TITLE_LABEL && label.kind !== NAME_LABEL) share += titleContext * fromTitle;
    const atStart = this.isOperator || first === label.position;
    const focus = focusOf(label.kind, f64(covered) / (label.end - label.position), atStart, last === label.end - 1);
    const isPart = label.nameHash > 0 && !this.nameHashes[label.nameHash];
    const fit = min<f64>(1, share) * min<f64>(1, share) * focus * (isPart ? partOfName : 1);
    const best = LABELS + LABEL_FIELDS * i32(label.kind);
    if (fit <= this.results[best + LABEL_FIT]) return;
    this.results[best + LABEL_FIT] = fit;
    this.results[best + LABEL_SHARE] = share;
    this.results[best + LABEL_BLOCK] = label.block;
  }
}

/**
 * How much of a label is about the query. A term starts with its name, and an id or a signature such as "class
 * shop.Basket" ends with it, so a match there counts for more than its share of the words.
 */
function focusOf(kind: i32, share: f64, atStart: bool, atEnd: bool): f64 {
  if (kind === TITLE_LABEL) return share ** titleFocus;
  const isOnName =
    kind === ID_LABEL ? atEnd : kind === DEFINITION_LABEL ? atStart || atEnd : kind === LEAD_LABEL && atStart;
  return isOnName ? nameFocus + share * (1 - nameFocus) : share;
}
