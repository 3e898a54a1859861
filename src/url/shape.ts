// Heuristics that judge a URL without fetching it: crawler traps, logins, destructive actions and binary files.
import { MAX_URL_LENGTH } from "./normalize.ts";
import { extensionOf, hostOf, pathAndQueryOf, pathOf } from "./parts.ts";

const MAX_REPEATS = 3;
const MAX_SEGMENTS = 40;
const MIN_TOKEN_LENGTH = 8;
const MAX_YEARS_AHEAD = 5;

/** Why `url` looks like a crawler trap, or null if it does not. */
export function trapReason(url: string): string | null {
  if (url.length > MAX_URL_LENGTH) return `it is longer than ${MAX_URL_LENGTH} characters`;
  const segments = pathOf(url).split("/").slice(1);
  if (segments.length > MAX_SEGMENTS) return `its path has more than ${MAX_SEGMENTS} segments`;
  if (repeatsRun(segments)) return `its path repeats itself more than ${MAX_REPEATS} times`;
  const query = url.indexOf("?");
  if (query >= 0 && repeatsRun(url.slice(query + 1).split(/[&?]/, 100))) return "its query repeats itself";
  return null;
}

function repeatsRun(items: readonly string[]): boolean {
  for (let period = 1; period * (MAX_REPEATS + 1) <= items.length; period++) {
    let run = 0;
    for (let i = period; i < items.length; i++) {
      run = items[i] === items[i - period] ? run + 1 : 0;
      if (run >= period * MAX_REPEATS) return true;
    }
  }
  return false;
}

const CALENDAR_DATE = /[/=](2\d{3})(?:-|\/|&month=)(?:0?[1-9]|1[0-2])(?![\da-z])/i;

/** Whether `url` names a month years after `thisYear`, which is where a calendar's "next" links lead. */
export function namesFarFuture(url: string, thisYear: number): boolean {
  return Number(CALENDAR_DATE.exec(pathAndQueryOf(url))?.[1]) > thisYear + MAX_YEARS_AHEAD;
}

const YEAR = /(?<![a-z\d])(?:19|20)\d\d(?:[01]\d)?(?:[0-3]\d)?(?![\da-z])/i;

/** Whether `url` names a year and some part of it, as the pages of a calendar do. */
export function namesDate(url: string): boolean {
  const path = pathAndQueryOf(url);
  const year = YEAR.exec(path);
  if (!year) return false;
  const [before, after] = [path.slice(0, year.index), path.slice(year.index + 4)];
  return /^(?:\d|[-/_]\w|&\w+=)/.test(after) || /\d[-/.]$|[a-z]-$|=\w+&\w+=$/i.test(before);
}

const FIRST_FOLDER = /^[^/]*\/([^/]*)\//;

/** A coarse pattern that groups the URLs which one part of a site's software probably generates. */
export function patternOf(url: string): string {
  const first = FIRST_FOLDER.exec(pathOf(url))?.[1] ?? "";
  // A session id may stand first in the path, and would make each URL a family of its own.
  const folder = first.length >= MIN_TOKEN_LENGTH && /\d/.test(first) ? "*" : first.replace(/\d+/g, "0");
  return `${hostOf(url)}/${folder}${url.includes("?") ? "?" : ""}`;
}

const UUID_OR_WORD = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[a-z\d]+/gi;
const MIN_LETTER_TOKEN_LENGTH = 16;

/** The parts of a URL's path and query that may be a session id. */
export function randomPartsOf(url: string): string[] {
  const words = pathAndQueryOf(url).replace(/%../g, " ").match(UUID_OR_WORD) ?? [];
  return words.filter((word) => word.length >= (/\d/.test(word) ? MIN_TOKEN_LENGTH : MIN_LETTER_TOKEN_LENGTH));
}

/** What is left of a URL without the segments and values that could be an id: those that are long, or have a digit. */
export function shapeOf(url: string): string {
  const mask = (part: string): string => (part.length >= MIN_TOKEN_LENGTH || /\d/.test(part) ? "*" : part);
  return hostOf(url) + pathAndQueryOf(url).replace(/[^/?&=;]+/g, mask);
}

const LOGIN =
  /(?:^|[/_.=-])(?:(?:user)?log[_-]?[io]n|sign[_-]?[io]n|sso|saml2?|oauth2?|authori[sz]e|auth)(?:[/?&.]|$)/i;

export function looksLikeLogin(url: string): boolean {
  return LOGIN.test(pathAndQueryOf(url)) || /^(?:login|signin|sso|auth|accounts)\./.test(hostOf(url));
}

const LOGOUT = "(?:log|sign)[ _-]?(?:out|off)|end[_-]?session|abmelden|d[eé]connexion";
const DESTROY = "delete|remove|destroy|purge|trash|unsubscribe|revoke|deactivate";
const ACTION_URL = new RegExp(
  `(?:[/=?&:_.-](?:user|do)?(?:${LOGOUT})|[/=?&](?:do)?(?:${DESTROY})(?:[_-]?(?:page|item|post|user|account|file|comment|attachment|all))?)(?:[/?&=;]|\\.(?:php|aspx?|jsp|cgi|action|do)\\b|$)`,
  "i",
);
const ACTION_TEXT = new RegExp(
  `^\\W*(?:${LOGOUT}|(?:${DESTROY})(?: (?:this|my|all)(?: \\w+)?| page| account)?)\\W*$`,
  "i",
);

/** Whether following a link might end a session or destroy something. */
export function isActionUrl(url: string): boolean {
  return ACTION_URL.test(pathAndQueryOf(url));
}

/** The same, by the link's text. */
export function isActionText(linkText: string): boolean {
  return ACTION_TEXT.test(linkText);
}

const BINARY_EXTENSIONS = new Set(
  `7z aac apk avi avif bin bmp css deb dmg eot exe flac flv gif ico img iso jar jpeg jpg m4a m4v mkv mov mp3 mp4 mpeg
  mpg msi ogg ogv otf png psd rar rpm svg tif tiff ttf wasm wav webm webp whl wmv woff woff2`.split(/\s+/),
);

/** Whether the extension shows that `url` is not worth fetching. A wiki's `File:Map.png` is a page, and is exempt. */
export function looksBinary(url: string): boolean {
  return BINARY_EXTENSIONS.has(extensionOf(url)) && !/[:?]|%3A/.test(pathAndQueryOf(url));
}
