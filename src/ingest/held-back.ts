// What a rejected refresh would have done, and how an owner's acceptance of that lets the next one through.

import { addTo } from "../base/collections.ts";
import { counted } from "../base/format.ts";
import type { HeldBackPage } from "../storage/held-back.ts";
import type { Staged, StagedPage } from "../storage/refresh.ts";
import { judgeRefresh, type RefreshContext, type RefreshVerdict } from "./refresh-guard.ts";

/** What would become of each staged page if the refresh were forced, in the same order. */
export function changesIn(staged: Staged, context: RefreshContext): HeldBackPage[] {
  const forced = judgeRefresh(staged, { ...context, force: true });
  const [removed, kept] = [new Set(forced.removed), new Map(forced.kept.map(({ url, detail }) => [url, detail]))];
  const copies = new Map<string | null, number>();
  for (const { newText } of staged.pages) addTo(copies, newText);

  const changeOf = (page: StagedPage): Omit<HeldBackPage, "url"> => {
    const { url, isGone, newText, newInterstitial } = page;
    if (kept.has(url)) return { change: "kept", detail: kept.get(url) as string };
    if (isGone || removed.has(url)) return { change: "removed", detail: causeOf(page) };
    if (newText === null) return { change: "kept", detail: causeOf(page) };
    if (newInterstitial === "not-found") return { change: "alike", detail: "it now says that it was not found" };
    if (page.hasLostText) return { change: "changed", detail: "only its name would be searchable" };
    const others = (copies.get(newText) as number) - 1;
    return others > 0
      ? { change: "alike", detail: `it now reads the same as ${counted(others, "other page")}` }
      : { change: "changed", detail: "it has changed" };
  };
  return staged.pages.map((page) => ({ url: page.url, ...changeOf(page) }));
}

function causeOf({ target, status, reason }: StagedPage): string {
  if (target) return `it redirects to ${target}`;
  if (reason === "wall") return "it shows a login form or a notice";
  if (status !== null && status >= 400) return `it answers ${status}`;
  return reason === null ? "it is no longer there, or asks not to be indexed" : `it is now skipped as ${reason}`;
}

/**
 * The verdict that lets a rejected refresh through, if the owner has accepted its harm. The site may have got worse
 * since they looked, so whatever they have not seen must pass the guard by itself. Otherwise null.
 */
export function verdictOnAccepted(
  staged: Staged,
  context: RefreshContext,
  accepted: readonly HeldBackPage[],
): RefreshVerdict | null {
  if (accepted.length === 0) return null;
  const seen = new Map(accepted.map(({ url, change }) => [url, change]));
  const changes = changesIn(staged, context);
  const pages = staged.pages.filter(
    ({ url }, i) => changes[i].change === "changed" || seen.get(url) !== changes[i].change,
  );
  const heldBefore = staged.heldBefore - (staged.pages.length - pages.length);
  if (judgeRefresh({ ...staged, heldBefore, pages }, context).isRejected) return null;
  return judgeRefresh(staged, { ...context, force: true });
}
