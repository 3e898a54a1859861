// Tells a footnote's mark, which is no part of the word beside it, from an exponent or an ordinal's suffix, which is.

/** Readers put these control characters around raised text, for `resolveSuperscripts`. */
export const SUPERSCRIPT_START = "\x0e";
export const SUPERSCRIPT_END = "\x0f";

const SUPERSCRIPT = new RegExp(`${SUPERSCRIPT_START}(\\P{Cc}*)${SUPERSCRIPT_END}|[¹²³⁰⁴-⁹]+`, "gu");
const ANY_SUPERSCRIPT = new RegExp(`[${SUPERSCRIPT_START}¹²³⁰⁴-⁹]`);
const CONTEXT_LENGTH = 4;

export function asSuperscript(text: string): string {
  return SUPERSCRIPT_START + text + SUPERSCRIPT_END;
}

/** Puts a space between a word and a mark, and leaves `x2`, `km2`, `14C` and `1st` whole. */
export function resolveSuperscripts(marked: string): string {
  if (!ANY_SUPERSCRIPT.test(marked)) return marked;
  // One mark may be written as several runs.
  const text = marked.replaceAll(SUPERSCRIPT_END + SUPERSCRIPT_START, "");
  return text.replace(SUPERSCRIPT, (match: string, inner: string | undefined, at: number) => {
    const raised = inner ?? match;
    const before = text.slice(Math.max(0, at - CONTEXT_LENGTH), at);
    const after = text.slice(at + match.length, at + match.length + CONTEXT_LENGTH);
    const isNumber = /^\p{N}/u.test(raised);
    const followsWord = isNumber
      ? /(?:\p{L}[\p{L}\p{M}]{2}|(?:19|20)\d\d|[.,;:!?”])$/u.test(before)
      : /^\p{L}/u.test(raised) && /\p{L}{2}\p{Ll}$/u.test(before);
    const isPower = isNumber && inner !== undefined && /\d$/.test(before);
    const isInsideWord = !followsWord && /^\p{L}/u.test(raised) && /\p{L}$/u.test(before);
    const precedesWord = !isInsideWord && /^\p{L}{3}/u.test(after);
    return `${followsWord ? " " : isPower ? "^" : ""}${raised}${precedesWord ? " " : ""}`;
  });
}
