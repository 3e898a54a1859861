import { lazyDependency } from "../base/package.ts";
import type { UrlTest } from "./glob.ts";
import { hostnameOf, hostOf, originOf, pathOf } from "./parts.ts";

export type ScopeKind = "path" | "host" | "domain" | "web";

const tldts = lazyDependency<typeof import("tldts")>("tldts");

/** Whether the host of a URL, or a bare host, ends in one of ICANN's suffixes. */
export function isPublicDomain(text: string): boolean {
  return tldts().parse(text).isIcann === true;
}

/** The registrable domain. Each site on a shared host such as github.io counts as a domain of its own. */
export function domainOf(hostname: string): string {
  return tldts().getDomain(hostname, { allowPrivateDomains: true }) ?? hostname;
}

/** The URL of the folder that holds `url`. `/docs` is itself the folder if one of its `links` leads under `/docs/`. */
export function folderOf(url: string, links: readonly string[] = []): string {
  const path = pathOf(url);
  const own = `${originOf(url)}${path}/`;
  if (!path.endsWith("/") && links.some(scopeTest("path", own, false))) return own;
  return originOf(url) + path.slice(0, path.lastIndexOf("/") + 1);
}

/** Whether a URL lies in the scope around the folder `root`. A site's http and https addresses are one scope. */
export function scopeTest(kind: ScopeKind, root: string, withBareFolder = true): UrlTest {
  const host = hostOf(root);
  if (kind === "web") return () => true;
  if (kind === "host") return (url) => hostOf(url) === host;
  if (kind === "domain") {
    const domain = domainOf(hostnameOf(root));
    return (url) => hostnameOf(url).endsWith(domain) && domainOf(hostnameOf(url)) === domain;
  }
  const folder = pathOf(root);
  return (url) => {
    if (hostOf(url) !== host) return false;
    const path = pathOf(url);
    return path.startsWith(folder) || (withBareFolder && `${path}/` === folder);
  };
}

/** A description of the scope for messages. */
export function describeScope(kind: ScopeKind, root: string): string {
  if (kind === "web") return "the whole web";
  if (kind === "domain") return `${domainOf(hostnameOf(root))} and its subdomains`;
  return kind === "host" ? `${originOf(root)}/` : root;
}

/** Higher for a narrower scope. */
export function narrownessOf(kind: ScopeKind, root: string): number {
  return kind === "path" ? 2 + pathOf(root).length : ["web", "domain", "host"].indexOf(kind);
}

/** Equal for two scopes that take in the same URLs. */
export function scopeKey(kind: ScopeKind, root: string): string {
  if (kind === "web") return "";
  if (kind === "domain") return `.${domainOf(hostnameOf(root))}`;
  return hostOf(root) + (kind === "path" ? pathOf(root) : "");
}

/** The keys of all the scopes that `url` lies in, the narrowest first. */
export function* enclosingScopeKeys(url: string): Generator<string> {
  const [host, path] = [hostOf(url), `${pathOf(url)}/`];
  for (let end = path.length; end > 0; end--) if (path[end - 1] === "/") yield host + path.slice(0, end);
  yield host;
  yield scopeKey("domain", url);
  yield "";
}
