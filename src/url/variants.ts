// Sites keep the versions and translations of a page at parallel URLs, such as /en/15/intro and /de/14/intro.
import { originOf, pathOf } from "./parts.ts";

const LANGUAGES = `af am ar az be bg bn bs ca cs cy da de el en eo es et eu fa fi fr ga gl gu he hi hr hu hy id is it ja
  ka kk km kn ko lt lv mk ml mn mr ms nb ne nl nn no pa pl pt ro ru si sk sl sq sr sv sw ta te th tl tr uk ur uz vi zh`;
const TAG = `((?:${LANGUAGES.split(/\s+/).join("|")})(?:[-_](?:[a-z]{2}|han[st]|latn|cyrl|419))?)`;
/** As a subdomain, a folder, a part of the file's name, or a parameter. */
const LANGUAGE_PLACES = {
  origin: new RegExp(`(?<=//)${TAG}\\.(?=[^.]+\\.)`, "i"),
  path: new RegExp(`/${TAG}(?=/|$)|\\.${TAG}(?=\\.[a-z]+$)|(?<=\\.html?)\\.${TAG}$`, "i"),
  query: new RegExp(`[?&](?:lang|language|locale|hl)=${TAG}$|(?<=[?&])(?:lang|language|locale|hl)=${TAG}&`, "i"),
};

const CURRENT_NAMES = ["latest", "lts", "current", "stable"];
const PREVIEW_NAMES = ["dev", "devel", "next", "main", "master", "trunk", "nightly", "canary", "beta", "unstable"];
const DOTTED = "\\d+(?:\\.(?:\\d+|x))+(?:-?(?:alpha|beta|rc|dev)\\.?\\d*)?";
const NAMED = [...CURRENT_NAMES, ...PREVIEW_NAMES].join("|");
/** The surest first: a folder with pages in it, a subdomain, a parameter, and then what may as well be a name or an id. */
const VERSION_PLACES = [
  `(?<!/)/(v?${DOTTED}|v\\d+|${CURRENT_NAMES.join("|")})(?=/(?!index\\.|\\?|$))`,
  `(?<=//)(v\\d+)\\.(?=[^./]+\\.)`,
  `[?&](?:version|view)=(?:[a-z-]+-)?(v?${DOTTED}|v?\\d+)$`,
  `[-@](?<!//[^/]{0,255})(v?${DOTTED})(?=/)|(?<!/)/(v?${DOTTED}|v\\d+)(?=/|$)`,
  `(?<!/)/(${NAMED})(?=/)`,
  "(?<!/)/(\\d{1,2}|20\\d\\d)(?=/)",
].map((pattern) => new RegExp(pattern, "i"));
const SURE_PLACES = 3;
const VERSION_IN_TEXT = new RegExp(`\\b(?:v?${DOTTED}|v?\\d+|${NAMED})\\b`, "gi");

export interface Variant {
  /** The URL less its language and version, which is the same for all variants of a page. */
  base: string;
  /** Each is "" if the URL names none. */
  language: string;
  version: string;
  /** Whether the version, if there is one, can hardly be anything else. */
  isSure: boolean;
}

/** What a URL seems to name. `/it/` may as well be a department, so the pages must confirm it. */
export function variantOf(url: string): Variant {
  const variant = { base: url, language: "", version: "", isSure: true };
  if (!pathOf(url).startsWith("/")) return variant;
  const without = (text: string, place: RegExp, name: "language" | "version"): string => {
    const match = variant[name] === "" ? place.exec(text) : null;
    if (!match) return text;
    variant[name] = match.slice(1).join("").toLowerCase().replace("_", "-");
    return text.replace(place, "");
  };
  const place = VERSION_PLACES.findIndex((pattern) => pattern.test(url));
  const rest = place < 0 ? url : without(url, VERSION_PLACES[place], "version");
  const [origin, path] = [originOf(rest), pathOf(rest)];
  variant.isSure = place < SURE_PLACES;
  variant.base =
    without(origin, LANGUAGE_PLACES.origin, "language") +
    (without(path, LANGUAGE_PLACES.path, "language") || "/") +
    without(rest.slice(origin.length + path.length), LANGUAGE_PLACES.query, "language");
  return variant;
}

export function withoutVersions(text: string): string {
  return text
    .replace(VERSION_IN_TEXT, "")
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();
}

/** Sorts the current version first, then the numbered ones from the highest, and those not yet released last. */
export function newestFirst(a: string, b: string): number {
  const [first, second] = [a, b].map((version) => {
    if (version === "" || CURRENT_NAMES.includes(version)) return [2, CURRENT_NAMES.indexOf(version)];
    const numbers = version.match(/\d+|x$/g)?.map((digits) => (digits === "x" ? Number.MAX_VALUE : Number(digits)));
    return [numbers && !/alpha|beta|rc|dev/.test(version) ? 1 : 0, ...(numbers ?? [])];
  });
  const at = first.findIndex((number, i) => number !== second[i]);
  // `3` is an alias of the newest `3.x`.
  return at < 0 || at >= second.length ? first.length - second.length : second[at] - first[at];
}
