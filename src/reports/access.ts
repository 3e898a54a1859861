// Who may read a page, and what each rule holds for.
import type { AccessControl } from "../access/access-control.ts";
import type { PageRule, RuleStatus } from "../access/rule.ts";
import type { Store } from "../storage/store.ts";

export async function ruleStatusOf(access: AccessControl): Promise<RuleStatus[]> {
  const { policy, pageCounts } = (await access.snapshot(false))?.table ?? {};
  return (policy?.rules ?? []).map((rule) => ({
    kind: rule.kind === "source" ? "source" : "restrict",
    name: rule.name,
    readers: rule.readers,
    pages: pageCounts?.get(rule.readers) ?? 0,
  }));
}

/** The rules that hold for the page at `url`. With `principals`, each says whether it admits them. */
export async function pageRulesOf(
  store: Store,
  access: AccessControl,
  url: string,
  filePermissions: boolean,
  principals?: readonly string[],
): Promise<PageRule[]> {
  const [snapshot, [page]] = [await access.snapshot(filePermissions), await store.access.pagesAt([url])];
  return snapshot && page ? snapshot.rulesOf(page, filePermissions, principals) : [];
}
