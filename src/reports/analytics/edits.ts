// Whether a change in a search box mends a query, or makes another.

const MAX_TYPO_LENGTH = 2;
/** After this long without a key, the visitor has seen the results. */
const LOOK_MS = 1500;
/** A word that is added after this long narrows a search that did not do. */
const READ_MS = 15_000;
/** An input method shows Latin letters or kana, and then replaces them with these. */
const COMPOSED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u;

/** One edit: `removed` gave way to `inserted`, between `head` and `tail`. */
interface Edit {
  head: string;
  removed: string;
  inserted: string;
  tail: string;
}

function editOf(before: string, after: string): Edit {
  const most = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < most && before[start] === after[start]) start++;
  while (start + end < most && before.at(-1 - end) === after.at(-1 - end)) end++;
  return {
    head: before.slice(0, start),
    removed: before.slice(start, before.length - end),
    inserted: after.slice(start, after.length - end),
    tail: before.slice(before.length - end),
  };
}

export function isDeletion(before: string, after: string): boolean {
  return after.length < before.length && editOf(before, after).inserted === "";
}

/** Whether a draft that stood for `pauseMs` was only a wrong first key. */
export function isSlip(draft: string, pauseMs: number): boolean {
  return draft.length === 1 && pauseMs < LOOK_MS;
}

/**
 * Whether `draft` was only a stage on the way to `query`. It stood in the box for `pauseMs`, and was then deleted down
 * to `rest`, which is `draft` itself if nothing was.
 */
export function leadsTo(draft: string, pauseMs: number, rest: string, query: string): boolean {
  const [deletion, change] = [editOf(draft, rest), editOf(draft, query)];
  const { head, removed, tail } = deletion.removed.length > change.removed.length ? deletion : change;
  if (removed === "") return pauseMs < READ_MS || !change.inserted.includes(" ");
  const wasSeen = pauseMs >= LOOK_MS;
  if (isSlip(draft, pauseMs) || (!wasSeen && rest === draft && COMPOSED.test(change.inserted))) return true;
  const restOfWord = head.length - head.lastIndexOf(" ") - 1 + tail.split(" ", 1)[0].length;
  const isWithinWord = restOfWord > 0 && !/ ./.test(removed);
  if (removed.length <= MAX_TYPO_LENGTH)
    return head.length + tail.length >= removed.length && (isWithinWord || !wasSeen);
  // A fast typist notices a slip some letters later, and deletes back to it.
  return !wasSeen && rest !== draft && isWithinWord && removed.length <= restOfWord + 1;
}

/** For a client that does not mark its keystrokes. A program may ask for "tea" and "tea pot", but hardly "te" and "tea". */
export function looksTypedOn(before: string, after: string): boolean {
  return after.startsWith(before) && (after[before.length] !== " " || after.length - before.length <= MAX_TYPO_LENGTH);
}
