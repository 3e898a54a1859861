// These slice a normalised URL, because parsing it again would be the largest cost of handling a link.

function pathStart(url: string): number {
  const authority = url.indexOf("://");
  if (authority < 0) return url.indexOf(":") + 1;
  const slash = url.indexOf("/", authority + 3);
  return slash < 0 ? url.length : slash;
}

export function originOf(url: string): string {
  return url.slice(0, pathStart(url));
}

/** The host with its port, or "" for a URL that has none. */
export function hostOf(url: string): string {
  const authority = url.indexOf("://");
  return authority < 0 ? "" : url.slice(authority + 3, pathStart(url));
}

export function withoutPort(host: string): string {
  const colon = host.lastIndexOf(":");
  return colon > host.lastIndexOf("]") ? host.slice(0, colon) : host;
}

export function hostnameOf(url: string): string {
  return withoutPort(hostOf(url));
}

export function pathAndQueryOf(url: string): string {
  return url.slice(pathStart(url));
}

export function pathOf(url: string): string {
  const query = url.indexOf("?");
  return url.slice(pathStart(url), query < 0 ? url.length : query);
}

/** The last segment of the path that is not empty, or "". */
export function lastSegmentOf(url: string): string {
  const path = pathOf(url);
  let end = path.length;
  while (end > 0 && path[end - 1] === "/") end--;
  return path.slice(path.lastIndexOf("/", end - 1) + 1, end);
}

/** The lower-case extension of the last path segment, or "". */
export function extensionOf(url: string): string {
  return /\.([a-z\d]{1,8})$/i.exec(pathOf(url))?.[1].toLowerCase() ?? "";
}

/** Decodes percent escapes. Those that are not valid UTF-8 are left as they are. */
export function unescaped(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (run) => {
    try {
      return decodeURIComponent(run);
    } catch {
      return run;
    }
  });
}

/** So many bytes past ASCII in a row are of another script than Latin. */
const OTHER_SCRIPT = /(?:%[89a-f][\da-f]){4}/i;

/** As `unescaped`, for people to read. Bytes that are not UTF-8 are taken for Latin-1, as the names of old files are. */
export function legible(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (run) => {
    try {
      return decodeURIComponent(run);
    } catch {
      if (OTHER_SCRIPT.test(run)) return run;
      const bytes = Uint8Array.from(run.slice(1).split("%"), (hex) => Number.parseInt(hex, 16));
      return new TextDecoder("windows-1252").decode(bytes);
    }
  });
}

/** The percent escape of a character that stands for one byte. */
export function escapedByte(byte: string): string {
  return `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
}

/** Without its parameters and fragment, which may hold a token. */
export function withoutQuery(url: string): string {
  return url.split(/[?#;]/, 1)[0];
}
