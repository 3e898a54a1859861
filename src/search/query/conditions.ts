// What the value of each filter asks of a page, whatever index then applies it.

import { lowerCase } from "../../analysis/fold.ts";
import { keywordTerm } from "../../index/terms/format.ts";
import { hostOf, pathAndQueryOf, unescaped } from "../../url/parts.ts";
import { metaTerm, siteTerm } from "../page-facts.ts";
import type { FilterClause } from "./clauses.ts";
import { startOfPeriod } from "./syntax.ts";

export type Condition =
  /** It has the keyword `term`, or one that starts with `prefix`. */
  | { kind: "keyword"; term?: string; prefix?: string }
  /** Its unescaped path is `path` or lies under it. `/v1` takes in `/v1/a` and `/v1.html`, and not `/v10`. */
  | { kind: "path"; path: string }
  /** Its `addressOf` has this text. */
  | { kind: "address"; text: string }
  | { kind: "source"; isNamed(source: { name: string; seed: string }): boolean }
  | { kind: "before" | "after"; start: number };

const TYPE_ALIASES = new Map([
  ["htm", "html"],
  ["markdown", "md"],
  ["text", "txt"],
]);

export function addressOf(url: string): string {
  return unescaped(url).toLowerCase();
}

/** A page must meet them all. */
export function conditionsOf({ name, value }: FilterClause): Condition[] {
  const lower = value.trim().toLowerCase();
  switch (name) {
    case "site":
      return siteConditions(value.trim());
    case "source":
      return [{ kind: "source", isNamed: (source) => namesSource(value, source) }];
    case "inurl":
      return [{ kind: "address", text: addressOf(lower) }];
    case "filetype": {
      const type = lowerCase(lower).replace(/^\./, "");
      return [{ kind: "keyword", term: keywordTerm("type", TYPE_ALIASES.get(type) ?? type) }];
    }
    case "lang": {
      const term = keywordTerm("language", lower.replaceAll("_", "-"));
      return [{ kind: "keyword", term, prefix: `${term}-` }];
    }
    case "before":
    case "after":
      return [{ kind: name, start: startOfPeriod(value) ?? 0 }];
    default:
      return [{ kind: "keyword", term: metaTerm(name.slice("meta.".length), value) }];
  }
}

/** Whether `typed` is a source's name or its seed. */
export function namesSource(typed: string, { name, seed }: { name: string; seed: string }): boolean {
  const plain = (text: string): string => text.trim().toLowerCase().replace(/\/$/, "");
  return plain(name) === plain(typed) || plain(seed) === plain(typed);
}

/** `site:example.com` takes in its subdomains and ports. */
function siteConditions(value: string): Condition[] {
  const bare = value.replace(/^https?:\/\//i, "").replace(/^\*?\./, "");
  const url = URL.parse(bare.startsWith("/") ? `http://any${bare}` : `http://${bare}`)?.href;
  if (url === undefined) return [{ kind: "keyword" }];
  const path = unescaped(pathAndQueryOf(url));
  if (bare.startsWith("/")) return [{ kind: "path", path }];
  const term = siteTerm(hostOf(url));
  const onHost: Condition = /:\d+$/.test(hostOf(url)) ? { kind: "keyword", term } : { kind: "keyword", prefix: term };
  return path === "/" ? [onHost] : [onHost, { kind: "path", path }];
}
