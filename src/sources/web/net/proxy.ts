// The proxy variables of the environment, read as curl reads them.

import { lookup } from "node:dns";
import { BlockList, isIP, type LookupFunction, type Socket } from "node:net";
import { Agent, buildConnector, type Dispatcher, ProxyAgent, Socks5ProxyAgent } from "undici";
import { isPrivateAddress } from "../../../url/address.ts";
import { unescaped } from "../../../url/parts.ts";
import { FetchFailure, privateAddress } from "./failure.ts";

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

function withoutBrackets(hostname: string): string {
  return hostname.replace(/[[\]]/g, "");
}

// The ways to a server: straight, through an HTTP proxy, or through a SOCKS proxy.

const AGENT_OPTIONS = { headersTimeout: 0, bodyTimeout: 0, maxHeaderSize: 256 * 1024 };

/** Refuses when the connection is made, so that a name cannot give one address to a check and another to the socket. */
const publicLookup: LookupFunction = (hostname, options, callback) => {
  lookup(hostname, options, (error, result, family) => {
    const addresses = typeof result === "string" ? [result] : (result ?? []).map(({ address }) => address);
    callback(error ?? (addresses.some(isPrivateAddress) ? privateAddress(hostname) : null), result, family);
  });
};

/** `proxy` is a URL, or "". One that cannot be used throws a `FetchFailure`, so that no request goes around it. */
export function newAgent(proxy: string, mayBePrivate: boolean, factory?: Agent.Options["factory"]): Dispatcher {
  const options = { ...AGENT_OPTIONS, factory };
  const resolve = mayBePrivate ? (lookup as LookupFunction) : publicLookup;
  if (proxy === "") return new Agent({ ...options, connect: { lookup: resolve } });
  const url = URL.parse(proxy);
  if (!url?.hostname || !/^(?:https?|socks|socks5h?):$/.test(url.protocol)) {
    throw new FetchFailure(
      "connection",
      "the proxy in http_proxy, https_proxy or all_proxy is not an http://, https://, socks5:// or socks5h:// URL",
    );
  }
  if (url.protocol.startsWith("socks"))
    return new Agent({ ...options, connect: socksConnector(url, url.protocol === "socks5:" ? resolve : null) });
  const login = `${unescaped(url.username)}:${unescaped(url.password)}`;
  const token = url.username ? `Basic ${Buffer.from(login).toString("base64")}` : undefined;
  // Many proxies tunnel to port 443 only, so plain http is asked for the old way.
  return new ProxyAgent({ ...options, uri: url.origin, token, proxyTunnel: false });
}

/**
 * With no `resolve`, the proxy is sent the name. undici's SOCKS agent always sends the name, and takes none of our
 * options, so it only opens the tunnels.
 */
function socksConnector(proxy: URL, resolve: LookupFunction | null): buildConnector.connector {
  const connect = buildConnector({});
  const socks = new Socks5ProxyAgent(proxy.href.replace(/^socks5h:/, "socks5:"), {
    connect: (options, callback) => connect({ ...options, hostname: withoutBrackets(options.hostname) }, callback),
  }) as Socks5ProxyAgent & { createSocks5Connection(host: string, port: number): Promise<Socket> };
  return (options, callback) => {
    const isSecure = options.protocol === "https:";
    const open = (host: string): void => {
      socks
        .createSocks5Connection(host, Number(options.port) || (isSecure ? 443 : 80))
        .then((socket) => (isSecure ? connect({ ...options, httpSocket: socket }, callback) : callback(null, socket)))
        .catch((error) => callback(error, null));
    };
    if (resolve)
      resolve(options.hostname, {}, (error, address) => (error ? callback(error, null) : open(`${address}`)));
    else open(options.hostname);
  };
}
