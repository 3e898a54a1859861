// Who a sign-in proxy says that the visitor is.
import { isUtf8 } from "node:buffer";
import type { IncomingMessage } from "node:http";
import ipaddr from "ipaddr.js";
import { HttpError } from "../context.ts";
import type { Person } from "./caller.ts";
import { principalsOf } from "./names.ts";
import type { ProxySettings } from "./settings.ts";

/** The bits before an IPv4 address that is mapped into IPv6. */
const MAPPED_PREFIX_BITS = 96;

export class ProxyHeaders {
  readonly #settings: ProxySettings;
  readonly #ranges: [ipaddr.IPv6, number][];
  readonly #warn: (message: string) => void;

  constructor(settings: ProxySettings, trustProxy: readonly string[], warn: (message: string) => void) {
    this.#settings = settings;
    this.#ranges = trustProxy.map(rangeOf);
    this.#warn = warn;
  }

  /** Null if the request names no user, or does not come from the proxy. */
  personOf(request: IncomingMessage): Person | null {
    const { userHeader, groupsHeader, groupsSeparator } = this.#settings;
    if (request.headers[userHeader.toLowerCase()] === undefined) return null;
    // The socket's own peer, as anyone can write X-Forwarded-For.
    const peer = request.socket.remoteAddress;
    if (peer === undefined) return null;
    const [address] = rangeOf(peer.replace(/%.*/, ""));
    if (!this.#ranges.some((range) => address.match(range))) {
      this.#warn(`${userHeader} from ${peer} was not believed, as --trust-proxy does not name that address`);
      return null;
    }
    const name = onlyValue(request, userHeader);
    if (name === "") return null;
    const groups = groupsHeader === null ? [] : onlyValue(request, groupsHeader).split(groupsSeparator);
    return { name, principals: principalsOf([name], groups) };
  }
}

/** All in IPv6, since a server that listens on `::` sees an IPv4 peer as `::ffff:10.0.0.1`. */
function rangeOf(text: string): [ipaddr.IPv6, number] {
  const [address, bits] = text.includes("/") ? ipaddr.parseCIDR(text) : [ipaddr.parse(text), undefined];
  if (address instanceof ipaddr.IPv6) return [address, bits ?? 128];
  return [address.toIPv4MappedAddress(), MAPPED_PREFIX_BITS + (bits ?? 32)];
}

/** Of two values, one may be the client's own, which a proxy has added to and not replaced. */
function onlyValue(request: IncomingMessage, header: string): string {
  const [value = "", ...others] = request.headersDistinct[header.toLowerCase()] ?? [];
  if (others.length > 0)
    throw new HttpError(400, `${header} came more than once; the proxy must replace that header, and not add to it`);
  // Node reads a header as Latin-1, and most proxies write UTF-8.
  const bytes = Buffer.from(value, "latin1");
  return (isUtf8(bytes) ? bytes.toString() : value).trim();
}
