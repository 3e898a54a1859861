// Three-way radix quicksort (Bentley and Sedgewick, 1997). It reads each text once for every three units that it needs,
// where a sort by comparisons fetches two texts for every step.
import { mix, SALT } from "./hash";
import { List, zeros } from "./list";
import { compareTexts, Text } from "./text";

const FEW = 8;
const UNITS_PER_DIGIT = 3;
const UNIT_BITS = 21;

/** Sorts distinct texts by UTF-16 unit. */
export function sortTexts(texts: List<Text>): void {
  new TextSorter(texts).sort(0, texts.length, 0, false);
}

@unmanaged
class TextSorter {
  /** Beside each text, its three units at its range's depth. Each is one more than it is, and 0 past the end. */
  private readonly digits: List<u64>;

  constructor(private readonly texts: List<Text>) {
    this.digits = zeros<u64>(texts.length);
  }

  /** The texts of the range are alike in their first `depth` units. */
  sort(from: i32, to: i32, depth: i32, hasDigits: bool): void {
    while (to - from > FEW) {
      if (!hasDigits) this.readDigits(from, to, depth);
      const pivot = this.digits[from + i32(u32(mix(SALT + from + to)) % u32(to - from))];
      let below = from;
      let above = to;
      for (let i = from; i < above; ) {
        if (this.digits[i] < pivot) this.swap(i++, below++);
        else if (this.digits[i] > pivot) this.swap(i, --above);
        else i++;
      }
      this.sort(from, below, depth, true);
      this.sort(above, to, depth, true);
      from = below;
      to = above;
      depth += UNITS_PER_DIGIT;
      hasDigits = false;
    }
    for (let i = from + 1; i < to; i++)
      for (let at = i; at > from && compareTexts(this.texts[at - 1], this.texts[at]) > 0; at--) this.swap(at - 1, at);
  }

  private readDigits(from: i32, to: i32, depth: i32): void {
    for (let i = from; i < to; i++) {
      const text = this.texts[i];
      let digit: u64 = 0;
      for (let at = depth; at < depth + UNITS_PER_DIGIT; at++)
        digit = (digit << UNIT_BITS) | u64(at < text.length ? text[at] + 1 : 0);
      this.digits[i] = digit;
    }
  }

  @inline private swap(a: i32, b: i32): void {
    const text = this.texts[a];
    const digit = this.digits[a];
    this.texts[a] = this.texts[b];
    this.digits[a] = this.digits[b];
    this.texts[b] = text;
    this.digits[b] = digit;
  }
}
