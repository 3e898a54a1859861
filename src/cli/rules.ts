// How `why` and `status` word the rules of access.

import type { PageRule, RuleStatus } from "../access/rule.ts";
import { counted } from "../base/format.ts";
import { safe, stylesFor } from "./terminal.ts";

const LABELS = { source: "source", restrict: "[[restrict]]", record: "record", file: "file permissions of" };

function describeRule({ kind, name, readers }: Pick<PageRule, "kind" | "name" | "readers">): string {
  return `${LABELS[kind]} ${name}: ${readers.join(" or ") || "nobody"}`;
}

export function describeRules(rules: readonly PageRule[], visitor: readonly string[] | undefined): string[] {
  if (rules.length === 0) return ["Anyone who gets in may read it."];
  const lines = rules.map((rule) => {
    const verdict = rule.admits === undefined ? "" : rule.admits ? "admits:  " : "refuses: ";
    return `  ${verdict}${describeRule(rule)}${rule.note && ` (${rule.note})`}`;
  });
  const heading = visitor
    ? `${visitor.join(" ")} ${rules.every(({ admits }) => admits) ? "may" : "may not"} read it:`
    : `Who may read it${rules.length > 1 ? ", if each of these admits them" : ""}:`;
  return [heading, ...lines];
}

export function describeRuleStatus(rules: readonly RuleStatus[]): string[] {
  const lines = rules.map((rule) =>
    safe(`  ${describeRule(rule)} (${rule.pages > 0 ? counted(rule.pages, "page") : "it matches no page"})`),
  );
  return rules.length > 0 ? ["", stylesFor(process.stdout).bold("Who may read"), ...lines] : [];
}
