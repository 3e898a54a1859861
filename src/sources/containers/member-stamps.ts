// A member's stamp is `HASH@OFFSET`. The hash stands for what was read, and the offset is a message's in its mailbox.
import { GONE_MARK, type MemberEntry, SECRET_MARK } from "../../storage/members.ts";

/** In place of the hash, for a member that is known to give no page. */
export const NO_PAGE = "none";

export interface MemberStamp {
  hash: string;
  offset?: number;
  hasSecret: boolean;
}

export function formatStamp({ hash, offset, hasSecret }: MemberStamp): string {
  return `${hash}@${offset ?? ""}${hasSecret ? SECRET_MARK : ""}`;
}

export function parseStamp(stamp: string | null | undefined): MemberStamp | null {
  const [, hash, offset, mark] = /^([^@]+)@(\d*)(.*)$/.exec(stamp ?? "") ?? [];
  return hash ? { hash, offset: offset ? Number(offset) : undefined, hasSecret: mark === SECRET_MARK } : null;
}

/** False if its reading failed for now, or the refresh that read it was rolled back. */
export function isSettled({ stamp, held }: MemberEntry): boolean {
  return stamp !== null && !stamp.startsWith(GONE_MARK) && (Boolean(held) || stamp.startsWith(`${NO_PAGE}@`));
}

/** What a container's stamp ends in. `settings` stands for all that decides which members are taken, and how. */
export function membersMark(count: number, settings: string): string {
  return count === 0 ? "" : ` ${count}/${settings}`;
}

/** The mark that these entries bear out. One that is missing or unsettled makes it differ from the stored mark. */
export function markOfEntries(entries: readonly MemberEntry[], settings: string): string {
  return entries.every(isSettled) ? membersMark(entries.length, settings) : " unsettled";
}
