import { ItsyError } from "../base/errors.ts";

/** A server's URL, which may hold a password. No message ever has more of it than `label`. */
export interface Address {
  url: URL;
  label: string;
}

export function parseAddress(text: string, server: string, protocols: readonly string[], example: string): Address {
  // libpq leaves the host out when a parameter names the folder of a socket.
  const url = URL.parse(text.trim().replace(/@\/(?=.*[?&]host=)/, "@localhost/"));
  // After a bare / ? or # in a password, the rest of the password would pass for the host or the path.
  const isCutShort = url !== null && (url.pathname + url.search + url.hash).includes("@");
  if (url === null || isCutShort || !protocols.includes(url.protocol)) {
    throw new ItsyError(
      "usage",
      `the address of ${server} is not a URL such as ${example}; in a password or a parameter, write / ? # @ and % as %2F %3F %23 %40 and %25`,
    );
  }
  return { url, label: `${server} at ${url.host || "localhost"}${url.pathname.replace(/\/$/, "")}` };
}
