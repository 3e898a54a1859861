// What the owner would otherwise learn only from a visitor: a rule that shuts nothing, or a folder that shuts nearly all.
import { addTo } from "../base/collections.ts";
import { counted } from "../base/format.ts";
import { describeMode, type ModeRule } from "./file-modes.ts";
import type { ModeTable, RuleTable } from "./rule-tables.ts";

export function unmatchedRules({ policy, pageCounts, ids }: RuleTable): string[] {
  if (ids.length === 0) return [];
  return policy.rules
    .filter((rule) => rule.kind === "restrict" && !pageCounts.has(rule.readers))
    .map(
      ({ name }) => `the [[restrict]] rule ${name} matches no page, so it shuts none; "itsy export urls" lists them`,
    );
}

export function shutFolders({ classes, classOf }: ModeTable): string[] {
  const blockers = classes.map((rules) => rules.find(({ allows }) => !allows.group && !allows.others));
  const counts = new Map<string, number>();
  for (const index of classOf) addTo(counts, blockers[index]?.path ?? "");
  return [...counts]
    .filter(([path, count]) => path !== "" && count > 1 && count > classOf.length / 2)
    .map(([path, count]) => {
      const { name, readers, note } = describeMode(blockers.find((rule) => rule?.path === path) as ModeRule);
      const who = readers.length > 0 ? `only ${readers[0]}` : "no visitor";
      return `${who} sees ${counted(count, "file")}, because of ${name}: ${note}; --no-file-permissions shows them to all`;
    });
}
