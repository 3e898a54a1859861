// Tells a source's new state from an accident, such as a site that is down or a login that has expired.

import { addTo, entryOf } from "../base/collections.ts";
import { counted } from "../base/format.ts";
import { hidesPage, type Interstitial, needsLogin } from "../document/interstitials.ts";
import type { Staged, StagedPage } from "../storage/refresh.ts";
import type { SourceKind } from "../storage/sources.ts";

/** A refresh may harm this many pages, or this share of them, but not all. */
const MAX_HARM = { pages: 10, share: 1 / 3 };
/** So many web pages that were different, and now read the same, are taken to show an error. */
const MIN_ERROR_COPIES = 3;
/** A site gives these reasons on purpose, so a small one is believed even if none of it is left. */
const DELIBERATE = ["noindex", "robots", "listing"];

export interface RefreshContext {
  kind: SourceKind;
  force: boolean;
  /** Whether the source is known to be the same one, so that all of its pages may go. */
  mayEmpty: boolean;
  /** What the seed showed, if it could not be read. */
  seedInterstitial: Interstitial | null;
}

export interface RefreshVerdict {
  /** Why the source fails, or null. */
  error: string | null;
  isRejected: boolean;
  /** The pages that stay as they were, even if the rest is accepted. */
  kept: { url: string; detail: string; isChanged?: true }[];
  /** The new sign-in pages and notices to which pages now redirect. They are not indexed. */
  newInterstitials: string[];
  /** With `force`, the few pages that are now behind a login. */
  removed: string[];
}

export function judgeRefresh({ heldBefore, added, pages }: Staged, context: RefreshContext): RefreshVerdict {
  const { kind, force, mayEmpty, seedInterstitial } = context;
  const isInterstitial = force ? needsLogin : hidesPage;
  const diverted = pages.filter(
    (page) =>
      page.isGone && page.target && (isInterstitial(page.targetInterstitial) || isInterstitial(seedInterstitial)),
  );
  const obstructed = [...diverted, ...pages.filter(({ isGone, reason }) => !isGone && reason === "wall")];
  const locked = obstructed.length + pages.filter(({ status }) => status === 401 || status === 403).length;
  const gone = gonePages(pages, new Set(diverted));
  const emptied = pages.filter(({ isGone, hasLostText }) => !isGone && hasLostText).length;
  const groups = madeAlike(pages);
  const alike = groups.reduce((most, { length }) => Math.max(most, length), 0);

  const isMuch = (count: number): boolean => count > MAX_HARM.pages && count > heldBefore * MAX_HARM.share;
  const isAll = (count: number): boolean => count > 0 && count >= heldBefore;
  const accidental = gone.filter(({ reason }) => !DELIBERATE.includes(reason ?? "")).length;
  // A file's records may all be replaced by others. A site that answers with nothing else has lost its pages.
  const isWiped = kind === "web" ? isAll(accidental + alike + locked) : isAll(accidental) && added === 0 && !mayEmpty;
  const isHarmful =
    isMuch(gone.length + emptied + alike + locked) || isWiped || (kind === "web" && alike > MAX_HARM.pages);
  const isLockedOut = isMuch(locked) || isAll(locked) || needsLogin(seedInterstitial);

  const kept: RefreshVerdict["kept"] = diverted.map(({ url, target }) => ({
    url,
    detail: `it now redirects to a login or notice, ${target}`,
  }));
  const newInterstitials = obstructed.flatMap(({ target, targetInterstitial, isTargetNew }) =>
    target && isTargetNew && hidesPage(targetInterstitial) ? target : [],
  );
  if (force && !isLockedOut)
    return { error: null, isRejected: false, kept: [], newInterstitials, removed: obstructed.map(({ url }) => url) };
  const accepted = { error: null, isRejected: false, kept, newInterstitials, removed: [] };
  if (force) return { ...accepted, error: locked > 0 ? lockoutError(locked, heldBefore) : null };

  for (const group of groups.filter(({ length }) => kind === "web" && length >= MIN_ERROR_COPIES)) {
    const detail = `it now reads the same as ${counted(group.length - 1, "other page")}; if that is right, crawl with --force`;
    for (const { url } of group) kept.push({ url, detail, isChanged: true });
  }
  if (!isHarmful) return accepted;
  // The seed's own error has said what to do about a site that is down.
  if (seedInterstitial === "error" || seedInterstitial === "maintenance")
    return { ...accepted, error: `its ${counted(heldBefore, "page")} were kept as they were`, isRejected: true };
  return { ...accepted, error: rejectionError(gone.length, emptied, alike, locked, heldBefore), isRejected: true };
}

/** A page has only moved if a new one has its text, or if it redirects to a new one with a text of its own. */
function gonePages(pages: readonly StagedPage[], diverted: ReadonlySet<StagedPage>): StagedPage[] {
  const arrivals = new Map<string | null, number>();
  for (const { targetText } of pages) addTo(arrivals, targetText);
  const hasMoved = ({ isReplaced, isTargetNew, targetInterstitial, targetText }: StagedPage): boolean =>
    isReplaced || (Boolean(isTargetNew) && targetInterstitial === null && arrivals.get(targetText) === 1);
  return pages.filter((page) =>
    page.isGone
      ? !diverted.has(page) && !hasMoved(page)
      : page.newInterstitial === "not-found" && page.oldInterstitial === null,
  );
}

/** The groups of changed pages that now read the same. Pages that were alike before have lost nothing. */
function madeAlike(pages: readonly StagedPage[]): StagedPage[][] {
  const groups = new Map<string, StagedPage[]>();
  for (const page of pages) {
    if (!page.isGone && page.newText !== null && page.newInterstitial !== "not-found")
      entryOf(groups, page.newText, () => []).push(page);
  }
  const differIn = (group: StagedPage[], hash: keyof StagedPage): boolean =>
    group.some((page) => page[hash] !== group[0][hash]);
  return [...groups.values()].filter(
    (group) => differIn(group, "oldText") || (differIn(group, "oldDocument") && !differIn(group, "newDocument")),
  );
}

function lockoutError(locked: number, heldBefore: number): string {
  return `${locked} of its ${counted(heldBefore, "page")} now show a login form, a notice or a refusal, and were kept as they were; renew its --header, --cookies or login, try later, or --exclude those that are private for good`;
}

function rejectionError(gone: number, emptied: number, alike: number, locked: number, heldBefore: number): string {
  const worst = Math.max(gone, emptied, alike, locked);
  if (worst === locked) return lockoutError(locked, heldBefore);
  const pages = `${worst} of its ${counted(heldBefore, "page")}`;
  if (worst === emptied)
    return `${pages} can no longer be read, so nothing was changed; to keep only their names, run it with --force`;
  return worst === gone
    ? `the refresh would remove ${pages}, so nothing was changed; if they are really gone, run it with --force`
    : `the refresh would turn ${pages} into one same page, so nothing was changed; if that is right, run it with --force`;
}
