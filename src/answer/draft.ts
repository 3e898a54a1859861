import { CitationChecker } from "./checker.ts";
import { groundingFault } from "./grounding.ts";
import type { ReplyListener } from "./reasoning-filter.ts";
import type { Citation } from "./types.ts";

/**
 * A model's answer while it is written. What is shown cannot be taken back, so text is held until a citation follows
 * it and all up to there is grounded.
 */
export class AnswerDraft implements ReplyListener {
  readonly #question: string;
  readonly #newChecker: () => CitationChecker;
  readonly #show: (text: string) => void;
  #checker: CitationChecker;
  #checkedLength = 0;
  #shownLength = 0;

  constructor(question: string, passages: readonly Citation[], secrets: string[], show: (text: string) => void) {
    this.#question = question;
    this.#newChecker = () => new CitationChecker(passages, secrets);
    this.#show = show;
    this.#checker = this.#newChecker();
  }

  onText(piece: string): void {
    this.#checker.push(piece);
    const { text, citedLength, cited } = this.#checker;
    if (citedLength === this.#checkedLength) return;
    this.#checkedLength = citedLength;
    const claims = text.slice(0, citedLength);
    if (groundingFault(claims, cited, this.#question) === null) this.#showUpTo(claims);
  }

  onRestart(): void {
    if (this.#shownLength > 0) this.#show("\n\n");
    this.#checker = this.#newChecker();
    this.#checkedLength = this.#shownLength = 0;
  }

  /** Judges the whole answer, and shows the rest of it if it has no fault. */
  finish(): { fault: string } | { answer: string; citations: Citation[]; invented: number } {
    this.#checker.end();
    const { text, cited, invented } = this.#checker;
    const answer = text.trimEnd();
    const fault = answer === "" ? "the model's answer was empty" : groundingFault(answer, cited, this.#question);
    if (fault !== null) return { fault };
    this.#showUpTo(answer);
    return { answer, citations: cited, invented };
  }

  #showUpTo(text: string): void {
    if (text.length > this.#shownLength) this.#show(text.slice(this.#shownLength));
    this.#shownLength = text.length;
  }
}
