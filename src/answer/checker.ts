import type { Citation } from "./types.ts";

/** `[1]`, `[1, 3]` and `[2-4]`, and the ways in which models dress them: `[^1]`, `[Source 1]`, `【1】`, `【1†L1-L2】`. */
const MARKER =
  /^( ?)[[【［]\^?(?:(?:source|passage|quote)s?:? ?)?(\d{1,9}(?: ?[,;，、–-] ?\d{1,9}){0,19})(?:(?::\d{1,9})?†[^[\]【】［］\n]{0,100})?[\]】］]/i;
const OPEN_MARKER = /[[【［][\w^ ,;:，、–-]{0,250}(?:†[^[\]【】［］\n]{0,100})?$/;
const UNFINISHED = new RegExp(`^(?: ?(?:${OPEN_MARKER.source})?|\`+|[\\ud800-\\udbff])$`);
const LINK = /^(?:https?:\/\/|www\.)[^\s<>"`[\]。，、]*/i;
const LINK_STARTS = ["http://", "https://", "www."];
const STEERING = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;
/** A shorter key is a placeholder, such as "none", and may well be a word of the answer. */
const LEAST_SECRET_LENGTH = 8;
const FENCE_LENGTH = 3;

/**
 * Checks a model's text as it streams. Citations are numbered anew in the order of their first use. Those of no
 * passage are dropped, as are links that no passage has. What it lets through does not depend on how the text is split.
 */
export class CitationChecker {
  readonly cited: Citation[] = [];
  /** All that has been let through. */
  text = "";
  /** The length of `text` up to the end of its last citation. */
  citedLength = 0;
  invented = 0;
  readonly #passages: readonly Citation[];
  readonly #secrets: readonly string[];
  #pending = "";
  /** The length of the run of backticks that began the code that it is in, or 0. */
  #codeTicks = 0;

  constructor(passages: readonly Citation[], secrets: readonly string[] = []) {
    this.#passages = passages;
    this.#secrets = secrets.filter(({ length }) => length >= LEAST_SECRET_LENGTH);
  }

  /** Returns what can be shown by now. The start of what may be a citation is held back. */
  push(piece: string): string {
    this.#pending += piece.replace(STEERING, "");
    return this.#release(false);
  }

  end(): string {
    return this.#release(true);
  }

  #release(isEnd: boolean): string {
    const { length } = this.text;
    while (this.#pending !== "" && (isEnd || !this.#mayGoOn(this.#pending))) {
      const [taken, shown] = this.#next(this.#pending);
      this.#pending = this.#pending.slice(taken.length);
      this.text += this.text === "" ? shown.trimStart() : shown;
    }
    return this.text.slice(length);
  }

  #mayGoOn(rest: string): boolean {
    if (UNFINISHED.test(rest) || this.#secrets.some((secret) => secret.startsWith(rest))) return true;
    const start = rest.slice(0, 9).toLowerCase();
    return this.#startsWord() && (LINK.exec(rest)?.[0] === rest || LINK_STARTS.some((link) => link.startsWith(start)));
  }

  #startsWord(): boolean {
    return !/[a-z]/i.test(this.text.slice(-1));
  }

  #next(rest: string): [taken: string, shown: string] {
    const secret = this.#secrets.find((one) => rest.startsWith(one));
    if (secret) return [secret, "…"];
    const [ticks] = /^`+/.exec(rest) ?? [];
    if (ticks) {
      this.#codeTicks = this.#codeTicks === ticks.length ? 0 : this.#codeTicks || ticks.length;
      return [ticks, ticks];
    }
    if (rest[0] === "\n" && this.#codeTicks < FENCE_LENGTH) this.#codeTicks = 0;
    if (this.#codeTicks > 0) return [rest[0], rest[0]];
    const marker = MARKER.exec(rest);
    if (marker) return [marker[0], this.#checkMarker(marker)];
    const link = this.#startsWord() && LINK.exec(rest)?.[0].replace(/[.,;:!?)'*]+$/, "");
    return link ? [link, this.#checkLink(link)] : [rest[0], rest[0]];
  }

  #checkMarker([whole, space, list]: RegExpExecArray): string {
    const before = this.text.slice(-400);
    // As in `argv[0]`.
    const [name] = /\w+$/.exec(before) ?? [];
    if (name && !space && this.#isQuoted(name + whole)) return whole;
    const named = list.split(/[,;，、]/).flatMap((range) => {
      const [first, last = first] = range.split(/[–-]/).map(Number);
      if (first < 1 || first > last || last > this.#passages.length) this.invented++;
      return this.#passages.slice(Math.max(0, first - 1), last);
    });
    const markers = [...new Set(named)].map((passage) => `[${this.#numberOf(passage)}]`);
    if (markers.length > 0) {
      const shown = (this.text === "" ? "" : space) + markers.join("");
      this.citedLength = this.text.length + shown.length;
      return shown;
    }
    // What stands on both sides must not close up into a citation that nothing has checked.
    return OPEN_MARKER.test(before) ? "…" : "";
  }

  #checkLink(link: string): string {
    const passage =
      this.#passages.find(({ url }) => url === link) ?? this.#passages.find(({ url }) => url.startsWith(`${link}#`));
    if (passage) this.#numberOf(passage);
    if (passage || this.#isQuoted(link)) return link;
    this.invented++;
    return this.text.endsWith("(") ? "link removed" : "(link removed)";
  }

  #isQuoted(text: string): boolean {
    return this.#passages.some(({ quote }) => quote.includes(text));
  }

  #numberOf(passage: Citation): number {
    return this.cited.indexOf(passage) + 1 || this.cited.push(passage);
  }
}
