// robots.txt by RFC 9309.
import { matchesPieces } from "../../../base/wildcard.ts";
import { normalizeEscapes } from "../../../url/normalize.ts";
import { escapedByte } from "../../../url/parts.ts";

/** RFC 9309 asks for at least 500 KiB. What comes after is ignored. */
export const MAX_ROBOTS_BYTES = 512 * 1024;

interface Rule {
  allows: boolean;
  /** The pattern between its wildcards. */
  pieces: string[];
  anchored: boolean;
  /** The longest matching pattern decides. */
  length: number;
  line: string;
}

interface Group {
  rules: Rule[];
  crawlDelayMs: number;
  exists: boolean;
}

export class RobotsRules {
  readonly crawlDelayMs: number;
  readonly sitemaps: readonly string[];
  readonly #rules: readonly Rule[];

  /** `token` is the crawler's name, in lower case. */
  constructor(body: Uint8Array, token: string) {
    const own: Group = { rules: [], crawlDelayMs: 0, exists: false };
    const general: Group = { rules: [], crawlDelayMs: 0, exists: false };
    const sitemaps: string[] = [];
    let current = new Set<Group>();
    let isNamingAgents = false;
    for (const [key, value] of recordsOf(body)) {
      if (key === "user-agent" || key === "useragent") {
        if (!isNamingAgents) current = new Set();
        isNamingAgents = true;
        const isOwn = /^[a-z_-]*/.exec(value.toLowerCase())?.[0] === token;
        const group = /^\*(?:\s|$)/.test(value) ? general : isOwn ? own : null;
        if (group) current.add(group);
        if (group) group.exists = true;
      } else if (key === "allow" || key === "disallow") {
        isNamingAgents = false;
        if (value !== "") for (const group of current) group.rules.push(toRule(key === "allow", value));
      } else if (key === "crawl-delay") {
        // By the RFC a record that it does not define ends no group, so a run of user-agent lines goes on past this.
        for (const group of current) group.crawlDelayMs ||= Math.max(0, Number.parseFloat(value) * 1000) || 0;
      } else if (key === "sitemap") {
        sitemaps.push(Buffer.from(value, "latin1").toString());
      }
    }
    const group = own.exists ? own : general;
    this.#rules = group.rules.sort((a, b) => b.length - a.length || Number(b.allows) - Number(a.allows));
    this.crawlDelayMs = group.crawlDelayMs;
    this.sitemaps = sitemaps;
  }

  /** The line that forbids a path and query, or null if it is allowed. */
  forbiddenBy(pathAndQuery: string): string | null {
    if (this.#rules.length === 0 || pathAndQuery === "/robots.txt") return null;
    const path = canonical(pathAndQuery);
    const rule = this.#rules.find(({ pieces, anchored }) => matchesPieces(path, pieces, anchored));
    return rule && !rule.allows ? rule.line : null;
  }
}

/** Each line's key and value. The file is read as Latin-1, so that each character is one of its bytes. */
function* recordsOf(body: Uint8Array): Generator<[key: string, value: string]> {
  const text = Buffer.from(body.subarray(0, MAX_ROBOTS_BYTES)).toString("latin1");
  const lines = text.replace(/^\xef(?:\xbb\xbf?)?/, "").split(/[\r\n]/);
  // A rule that the size limit cuts short would mean something else.
  if (body.length > MAX_ROBOTS_BYTES) lines.pop();
  for (const line of lines) {
    const [record] = line.split("#", 1);
    const [head, key] = /^[ \t]*([a-z-]+)(?:[ \t]*:|[ \t])[ \t]*/i.exec(record) ?? [];
    if (head === undefined) continue;
    let end = record.length;
    while (end > head.length && (record[end - 1] === " " || record[end - 1] === "\t")) end--;
    yield [key.toLowerCase(), record.slice(head.length, end)];
  }
}

/** Paths and patterns are compared with the same characters escaped in both. */
function canonical(text: string): string {
  return normalizeEscapes(text).replace(/[ "'$*<>^`{|}\x7f-\xff]/g, escapedByte);
}

function toRule(allows: boolean, pattern: string): Rule {
  const anchored = pattern.endsWith("$");
  const pieces = (anchored ? pattern.slice(0, -1) : pattern).split(/\*+/).map(canonical);
  const length = normalizeEscapes(pattern).replace(/[\x80-\xff]/g, "%XX").length;
  const line = `${allows ? "Allow" : "Disallow"}: ${Buffer.from(pattern, "latin1")}`;
  return { allows, pieces, anchored, length, line };
}
