export const ROBOTS_TOKEN = "itsy";

const VALUED_DIRECTIVES = /^(?:unavailable_after|max-[\w-]+)$/;

/** Parses robots meta tags and `X-Robots-Tag` headers. Directives after `otherbot:` apply only to that crawler. */
export function readDirectives(values: readonly string[]): { noindex: boolean; nofollow: boolean } {
  const ours = new Set<string>();
  for (const value of values) {
    let agent = ROBOTS_TOKEN;
    for (const item of value.toLowerCase().split(",")) {
      const [, name, rest] = /^\s*([\w*-]+)\s*:(.*)$/s.exec(item) ?? [];
      if (name !== undefined && VALUED_DIRECTIVES.test(name)) continue;
      agent = name ?? agent;
      if (agent === ROBOTS_TOKEN || agent === "*") for (const word of (rest ?? item).split(/[\s;]+/)) ours.add(word);
    }
  }
  return { noindex: ours.has("noindex") || ours.has("none"), nofollow: ours.has("nofollow") || ours.has("none") };
}
