import ipaddr from "ipaddr.js";

function rangeOf(hostname: string): string | null {
  const bare = hostname.replace(/^\[|\]$/g, "");
  if (!ipaddr.isValid(bare)) return /(?:^|\.)localhost\.?$/.test(bare) ? "loopback" : null;
  const address = ipaddr.process(bare);
  const bytes = address.toByteArray();
  // On an IPv6-only network every IPv4 host appears under the NAT64 prefix, so the embedded address decides.
  if (address.range() === "rfc6052") return ipaddr.fromByteArray(bytes.slice(12)).range();
  // Of IPv6, only 2000::/3 has been given out for public use.
  return address.range() === "unicast" && bytes.length === 16 && bytes[0] >> 5 !== 1 ? "reserved" : address.range();
}

/** Whether `hostname` is, without asking DNS, anything but a public address: private, loopback, link-local, reserved. */
export function isPrivateAddress(hostname: string): boolean {
  return (rangeOf(hostname) ?? "unicast") !== "unicast";
}

export function isLoopback(hostname: string): boolean {
  return rangeOf(hostname) === "loopback";
}
