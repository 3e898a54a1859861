// The ways to a server: straight, through an HTTP proxy, or through a SOCKS proxy.
import { lookup } from "node:dns";
import type { LookupFunction, Socket } from "node:net";
import { Agent, buildConnector, type Dispatcher, ProxyAgent, Socks5ProxyAgent } from "undici";
import { isPrivateAddress } from "../../url/address.ts";
import { unescaped } from "../../url/parts.ts";
import { FetchFailure, privateAddress } from "./failure.ts";
import { withoutBrackets } from "./proxy.ts";

const AGENT_OPTIONS = { headersTimeout: 0, bodyTimeout: 0, maxHeaderSize: 256 * 1024 };

/** Refuses when the connection is made, so that a name cannot give one address to a check and another to the socket. */
const publicLookup: LookupFunction = (hostname, options, callback) => {
  lookup(hostname, options, (error, found, family) => {
    const addresses = typeof found === "string" ? [found] : (found ?? []).map(({ address }) => address);
    callback(error ?? (addresses.some(isPrivateAddress) ? privateAddress(hostname) : null), found, family);
  });
};

/** `proxy` is a URL, or "". One that cannot be used throws a `FetchFailure`, so that no request goes around it. */
export function newAgent(proxy: string, mayBePrivate: boolean): Dispatcher {
  const resolve = mayBePrivate ? (lookup as LookupFunction) : publicLookup;
  if (proxy === "") return new Agent({ ...AGENT_OPTIONS, connect: { lookup: resolve } });
  const url = URL.parse(proxy);
  if (!url?.hostname || !/^(?:https?|socks|socks5h?):$/.test(url.protocol)) {
    throw new FetchFailure(
      "connection",
      "the proxy in http_proxy, https_proxy or all_proxy is not an http://, https://, socks5:// or socks5h:// URL",
    );
  }
  if (url.protocol.startsWith("socks"))
    return new Agent({ ...AGENT_OPTIONS, connect: socksConnector(url, url.protocol === "socks5:" ? resolve : null) });
  const login = `${unescaped(url.username)}:${unescaped(url.password)}`;
  const token = url.username ? `Basic ${Buffer.from(login).toString("base64")}` : undefined;
  // Many proxies tunnel to port 443 only, so plain http is asked for the old way.
  return new ProxyAgent({ ...AGENT_OPTIONS, uri: url.origin, token, proxyTunnel: false });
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
