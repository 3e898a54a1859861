// The URL of a file or message in a container: `file:///a.zip!/b/c.txt`, or `https://example.com/a.zip?!/b/c.txt`.
// On the web the member's path is in the query, so that wherever itsy does not serve it the link gives the container.

const SEPARATOR = "!/";

/** `names` has the member's path in each container, from the outermost in. */
export function memberUrl(container: string, names: readonly string[]): string {
  const start = container.startsWith("file:") ? "" : container.includes("?") ? "&" : "?";
  return container + start + names.map((name) => SEPARATOR + escaped(name)).join("");
}

function escaped(name: string): string {
  return encodeURIComponent(name).replaceAll("%2F", "/").replaceAll("!", "%21").replaceAll("'", "%27");
}

/** The reverse of `memberUrl`. */
export function memberNames(container: string, url: string): string[] {
  return url.slice(container.length).split(SEPARATOR).slice(1).map(decodeURIComponent);
}

/** The URLs of the containers that `url` may lie in, the outermost first. A folder's name may end in "!" too. */
export function containersOf(url: string): string[] {
  const containers: string[] = [];
  for (let at = url.indexOf(SEPARATOR); at >= 0; at = url.indexOf(SEPARATOR, at + 1)) {
    const isInQuery = url[at - 1] === "?" || url[at - 1] === "&";
    if (url.startsWith("file:") || containers.length > 0) containers.push(url.slice(0, at));
    else if (isInQuery) containers.push(url.slice(0, at - 1));
  }
  return containers;
}

export function isWebMember(url: string): boolean {
  return /^https?:[^#]*[?&]!\//i.test(url);
}
