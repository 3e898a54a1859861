// The proxy variables of the environment, read as curl reads them.
import { BlockList, isIP } from "node:net";

/** The URL of the proxy that the environment names for `url`, or "". It may be no valid URL. */
export function proxyFor(url: string): string {
  const target = new URL(url);
  const proxy = variable(`${target.protocol.slice(0, -1)}_proxy`) || variable("all_proxy");
  const exemptions =
    variable("no_proxy")
      .toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  if (proxy === "" || exemptions.some((entry) => exempts(entry, target))) return "";
  if (proxy.includes("://")) return proxy;
  return /:\d+\/?$/.test(proxy) ? `http://${proxy}` : `http://${proxy.replace(/\/$/, "")}:1080`;
}

function variable(name: string): string {
  // Under CGI, a visitor's `Proxy` header arrives as HTTP_PROXY.
  const mayBeForged = name === "http_proxy" && process.env.REQUEST_METHOD !== undefined;
  return (process.env[name] || (!mayBeForged && process.env[name.toUpperCase()]) || "").trim();
}

/** An entry of `no_proxy` is `*`, a domain with all under it, an address, or a range of them. It may name a port. */
function exempts(entry: string, target: URL): boolean {
  const [, name = entry, port] = /^([^:]+|\[.+\]):(\d+)$/.exec(entry) ?? [];
  if (port !== undefined && port !== (target.port || (target.protocol === "https:" ? "443" : "80"))) return false;
  if (name === "*") return true;
  const host = withoutBrackets(target.hostname).replace(/\.$/, "");
  if (isIP(host)) return isInRange(host, withoutBrackets(name));
  return `.${host}`.endsWith(`.${name.replace(/^\*?\.?|\.$/g, "")}`);
}

function isInRange(address: string, range: string): boolean {
  const [family, width] = isIP(address) === 4 ? (["ipv4", 32] as const) : (["ipv6", 128] as const);
  const [, network = "", bits = width] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
  if (isIP(network) !== isIP(address) || Number(bits) > width) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(bits), family);
  return list.check(address, family);
}

export function withoutBrackets(hostname: string): string {
  return hostname.replace(/[[\]]/g, "");
}
