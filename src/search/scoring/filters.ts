import { keywordTerm } from "../../index/terms.ts";
import { lowerCase } from "../../text/fold.ts";
import { hostOf, pathAndQueryOf, unescaped } from "../../url/parts.ts";
import type { Catalog } from "../catalog.ts";
import { metaTerm, siteTerm } from "../page-facts.ts";
import type { FilterClause } from "../query/clauses.ts";
import { startOfPeriod } from "../query/syntax.ts";
import type { SegmentView } from "../snapshot.ts";
import { AllScorer } from "./boolean-scorers.ts";
import { NOTHING, type Scorer, TestScorer } from "./scorer.ts";
import { SetScorer } from "./set-scorer.ts";

const TYPE_ALIASES = new Map([
  ["htm", "html"],
  ["markdown", "md"],
  ["text", "txt"],
]);

/** Prepares a filter once for a search. The result gives its scorer in any segment. */
export function compileFilter({ name, value }: FilterClause, catalog: Catalog): (view: SegmentView) => Scorer {
  const lower = value.trim().toLowerCase();
  switch (name) {
    case "site":
      return siteFilter(value.trim());
    case "source": {
      const sources = catalog
        .sources()
        .filter((source) => [source.name, source.seed].some((text) => isSameName(text, lower)));
      const names = new Set(sources.map((source) => source.name));
      const sourcesOf = catalog.memberships();
      return (view) => {
        const { ids } = view.segment.content.columns;
        return new TestScorer(view.docCount, (doc) => sourcesOf(ids[doc]).some((source) => names.has(source)));
      };
    }
    case "inurl":
      return (view) => urlTest(view, (url) => unescaped(url).toLowerCase().includes(unescaped(lower).toLowerCase()));
    case "filetype": {
      const type = lowerCase(lower).replace(/^\./, "");
      return (view) => keywords(view, keywordTerm("type", TYPE_ALIASES.get(type) ?? type), "");
    }
    case "lang":
      return (view) => keywords(view, keywordTerm("language", lower.replaceAll("_", "-")), "-");
    case "before":
    case "after": {
      const start = startOfPeriod(value) ?? 0;
      return (view) => {
        const { dates } = view.segment.content.columns;
        return new TestScorer(
          view.docCount,
          name === "before" ? (doc) => dates[doc] < start : (doc) => dates[doc] >= start,
        );
      };
    }
    default:
      return (view) => keywords(view, metaTerm(name.slice("meta.".length), value), "");
  }
}

function isSameName(name: string, typed: string): boolean {
  return name.toLowerCase().replace(/\/$/, "") === typed.replace(/\/$/, "");
}

/** The documents with `term`, or with a longer one that goes on with `separator`. */
function keywords(view: SegmentView, term: string, separator: string): Scorer {
  const { dictionary } = view.segment.content;
  const longer = separator === "" ? [] : dictionary.startingWith(term + separator);
  return new SetScorer({ weight: 0, floor: 0 }, view, [dictionary.get(term) ?? [], ...longer].flat(), false);
}

function urlTest(view: SegmentView, test: (url: string) => boolean): Scorer {
  const rows = view.segment.content.documents.cursor();
  return new TestScorer(view.docCount, (doc) => test(rows.moveTo(doc).key));
}

/** `site:example.com` takes in its subdomains and ports. `/v1` takes in `/v1/a`, and not `/v10`. */
function siteFilter(value: string): (view: SegmentView) => Scorer {
  const bare = value.replace(/^https?:\/\//i, "").replace(/^\*?\./, "");
  const url = URL.parse(bare.startsWith("/") ? `http://any${bare}` : `http://${bare}`)?.href;
  if (url === undefined) return () => NOTHING;
  const host = hostOf(url);
  const path = unescaped(pathAndQueryOf(url));
  const isUnderPath = (page: string): boolean => {
    const own = unescaped(pathAndQueryOf(page));
    return (
      `${own}/` === path ||
      (own.startsWith(path) && (path.endsWith("/") || /^(?:$|[/?]|\.[a-z]+$)/.test(own.slice(path.length))))
    );
  };
  return (view) => {
    const entries = view.segment.content.dictionary.startingWith(siteTerm(host));
    const onHost = /:\d+$/.test(host)
      ? keywords(view, siteTerm(host), "")
      : new SetScorer({ weight: 0, floor: 0 }, view, entries, false);
    if (bare.startsWith("/")) return urlTest(view, isUnderPath);
    return path === "/" ? onHost : new AllScorer([onHost, urlTest(view, isUnderPath)]);
  };
}
