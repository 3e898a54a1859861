import { getProxyForUrl } from "proxy-from-env";

/** The proxy that the environment names for `url`, or "". */
export function proxyFor(url: string): string {
  const proxy = getProxyForUrl(url);
  if (proxy === "") return "";
  // For curl and wget, `no_proxy=example.com` covers its subdomains too, and intranets rely on that.
  const { protocol, host } = new URL(url);
  const parents = Array.from(host.matchAll(/\.(?=[a-z])/g), ({ index }) => `${protocol}//${host.slice(index + 1)}`);
  return parents.some((parent) => getProxyForUrl(parent) === "") ? "" : proxy;
}
