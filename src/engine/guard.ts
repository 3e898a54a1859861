import type { Damage } from "../store/crawl.ts";

const MOST_PAGES = 10;
const MOST_SHARE = 1 / 3;

/** Why a refresh looks like an accident of the site's, and not like its new state. Null if it does not. */
export function objectionTo({ heldBefore, removed, madeAlike, locked }: Damage): string | null {
  // Pages that have become alike count only when there are several: one that changed alone is a group of one.
  const alike = madeAlike > 1 ? madeAlike : 0;
  const harmed = removed + alike + locked;
  if (harmed <= MOST_PAGES || harmed <= heldBefore * MOST_SHARE) return null;
  const worst = Math.max(removed, alike, locked);
  const pages = `${worst} of its ${heldBefore} pages`;
  if (worst === removed)
    return `the refresh would remove ${pages}, so nothing was changed; if they are really gone, run it with --force`;
  if (worst === alike)
    return `the refresh would turn ${pages} into one same page, so nothing was changed; if that is right, run it with --force`;
  return `${pages} now show a login form, a notice or a refusal, so nothing was changed; renew --header or --cookies, try later, or run it with --force`;
}
