// Parts a model's answer from the reasoning that it may write first.
import { grouped } from "../base/format.ts";
import { LanguageModelFailure } from "./model.ts";

const MAX_ANSWER_LENGTH = 8000;
const [THINK, END_THINK] = ["<think>", "</think>"];
/** How long a reply's start is held back, to see whether it is reasoning. */
const OPENING_MS = 400;
/** How reasoning models start. An answer that starts so is still given, though only when it is whole. */
const REASONING_START =
  /^(?:(?:ok(?:ay)?|alright|hmm+|so|well)[,.]|let(?:['’]s| me)\b|(?:first, )?(?:we|i) (?:need|have to|must|should|are)\b|the (?:user|question)\b|thinking\b|嗯|好的|首先|用户)/i;

export interface ReplyListener {
  onText(text: string): void;
  /** All the text so far has turned out to be reasoning. */
  onRestart(): void;
}

/**
 * Where a chat template puts `<think>` in the prompt, only `</think>` shows that the text before it was reasoning. So
 * the opening is held back for a moment, and one that looks like reasoning for as long as it takes.
 */
export class ReasoningFilter {
  /** Whether reasoning has ended with a `</think>` that no `<think>` opened. */
  hadBareReasoning = false;
  readonly #listener: ReplyListener;
  readonly #expectsReasoning: boolean;
  readonly #onError: (error: unknown) => void;
  #state: "opening" | "reasoning" | "unsure" | "answer" = "opening";
  #held: string[] = [];
  #start = "";
  /** The end of the text so far, for a tag that is split between pieces. */
  #tail = "";
  #quotesTag = false;
  #shownLength = 0;
  #timer: NodeJS.Timeout | undefined;

  /** `onError` is called if the listener throws when a timer releases the held text. */
  constructor(listener: ReplyListener, expectsReasoning: boolean, onError: (error: unknown) => void) {
    this.#listener = listener;
    this.#expectsReasoning = expectsReasoning;
    this.#onError = onError;
  }

  add(piece: string): void {
    if (this.#state === "answer") this.#show(piece);
    else if (piece !== "") this.#addUncertain(piece);
  }

  #addUncertain(piece: string): void {
    if (this.#start.length < 40) this.#start = (this.#start + piece).trimStart();
    const isTagged = this.#start.startsWith(THINK);
    const text = this.#tail + piece;
    const end = text.indexOf(END_THINK);
    this.#tail = text.slice(-END_THINK.length);
    // An answer may be about these tags.
    this.#quotesTag ||=
      !isTagged && /.<think>|`<\/think>/s.test(text.slice(0, end < 0 ? undefined : end + END_THINK.length));
    if (end >= 0 && !this.#quotesTag) {
      this.hadBareReasoning = !isTagged;
      this.#startAnswer(text.slice(end + END_THINK.length));
      return;
    }
    this.#held.push(piece);
    if (this.#state === "unsure") this.#release();
    else if (isTagged || this.#expectsReasoning || REASONING_START.test(this.#start)) this.#state = "reasoning";
    else this.#timer ??= setTimeout(() => this.#endOpening(), OPENING_MS);
  }

  /** Nothing more is let through by the timer. */
  close(): void {
    clearTimeout(this.#timer);
  }

  /** Lets through a held opening that does not look like reasoning. */
  #endOpening(): void {
    this.#timer = undefined;
    if (this.#state !== "opening" || THINK.startsWith(this.#start)) return;
    this.#state = "unsure";
    try {
      this.#release();
    } catch (error) {
      this.#onError(error);
    }
  }

  /** The model has finished, so what is still held is the answer, unless it is an unclosed `<think>`. */
  finish(): void {
    if (!this.#start.startsWith(THINK)) for (const piece of this.#held.splice(0)) this.#show(piece);
  }

  #release(): void {
    const mayEndInTag = END_THINK.startsWith(/<[^<]*$/.exec(this.#tail)?.[0] ?? "none");
    if (!mayEndInTag) for (const piece of this.#held.splice(0)) this.#show(piece);
  }

  #startAnswer(text: string): void {
    this.#state = "answer";
    this.#held = [];
    if (this.#shownLength > 0) this.#listener.onRestart();
    this.#shownLength = 0;
    this.#show(text);
  }

  #show(text: string): void {
    this.#shownLength += text.length;
    if (this.#shownLength > MAX_ANSWER_LENGTH)
      throw new LanguageModelFailure(
        `the model's answer ran past the limit of ${grouped(MAX_ANSWER_LENGTH)} characters`,
      );
    this.#listener.onText(text);
  }
}
