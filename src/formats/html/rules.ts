// The rules that kernels/html/rules.ts declares, less those that need an element. The kernel remembers most answers.
import { decodeHTML, decodeHTMLAttribute } from "entities/decode";
import { isActionText } from "../../url/shape.ts";
import { resolveSuperscripts } from "../superscripts.ts";
import { hintOf, wordsOf } from "./box-hints.ts";
import { displayOfBlockClass, displayOfClass, displayOfRole, displayOfStyle } from "./display.ts";
import { impliedEndsOf, traitsOf } from "./elements.ts";
import { isUsedMetaName } from "./page-metadata.ts";

/** No count in an attribute needs to be larger. */
const MAX_INTEGER = 2 ** 24;

const PATTERNS: Record<string, RegExp> = {
  isLineNumbers: /^\s*\d[\d\s]*(?:[.:|]\s*)?$/,
  isBareLineNumber: /^ {0,4}[1-9]\d{0,4}$/,
  isIcons: /^\p{Co}[\p{Co}\p{P} ]*$/u,
  isLoneLetter: /^\s*\P{L}?\p{L}$/u,

  isAssetRelation: /^(?:stylesheet|(?:shortcut )?icon|(?:module)?preload|prefetch|preconnect)$/i,
  isPasswordType: /^password$/i,
  isMedia: /^(?:image|audio|video)\/|flash|\.(?:svg|swf|png|jpe?g|gif|mp[34])(?:$|[?#])/i,
  isPicture: /^image\/|\.(?:svg|png|jpe?g|gif)(?:$|[?#])/i,
  isPermalinkSymbol: /^(?:#|[^\p{L}\p{N}\p{ASCII}]{0,2})$/u,
  isPermalinkText: /^(?:[#¶§🔗]|(?:perma(?:nent )?|direct )?link(?: to .*)?|anchor)$/iu,
  isPermalinkClass: /anchor|permalink|(?:header|heading|hash)-?link/i,
  isNofollow: /\bnofollow\b/i,
  mayStartActionText: /^(?:lo|si|en|ab|d[eé]|re|pu|tr|un)/i,
  isUnsafeMethod: /^(?!get$)/i,

  isBoilerplateRole: /\b(?:navigation|banner|contentinfo|complementary|search|menu|menubar|toolbar|(?:alert)?dialog)\b/,
  isNoteName: /note|tip|warning|caution|important|admonition|callout|alert|topic|info/i,
  isSectionClass: /sect|chapter|entry/,
  isNeverSectionName: /noscript|footer|banner|notice|consent|popup|modal|newsletter|subscribe|promo|advert|sponsor/i,
  isBrowserNotice: /script|\bjs\b|browser|frames/i,
  isCallToAction:
    /^(?:read (?:more|next|also)|related|also read)\b.{0,12}:|\b(?:sign up (?:for|to)|subscribe to|follow (?:\S+ ){1,3}on (?:twitter|facebook|instagram))\b/i,
  isFigureClass: /figure|caption/,
};

export const RULES: Record<string, (text: string) => number | boolean> = {
  ...Object.fromEntries(
    Object.entries(PATTERNS).map(([name, pattern]) => [name, (text: string) => pattern.test(text)]),
  ),
  ...{ traitsOf, impliedEndsOf, hintOf, isActionText, isUsedMetaName },
  ...{ displayOfClass, displayOfBlockClass, displayOfRole, displayOfStyle },
  integerIn: (value) => Math.max(0, Math.min(MAX_INTEGER, Number.parseInt(value, 10) || 0)),
  /** It is 0 for a reference that does not stand for just one character. */
  referencedPoint(reference) {
    const characters = [...decodeHTMLAttribute(reference)];
    return characters.length === 1 ? (characters[0].codePointAt(0) ?? 0) : 0;
  },
};

export const PAIR_RULES: Record<string, (first: string, second: string) => boolean> = {
  hasSameWords: (text, id) => wordsOf(text.slice(0, 200)) === wordsOf(id),
  isAnchorOfText(anchor, text) {
    const [id, letters] = [anchor, text].map((one) => one.toLowerCase().replace(/\P{L}/gu, ""));
    return letters !== "" && id.endsWith(letters);
  },
};

export const REWRITES: Record<string, (text: string) => string> = {
  decodeText: decodeHTML,
  decodeAttribute: decodeHTMLAttribute,
  resolveSuperscripts,
};
