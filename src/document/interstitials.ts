// Detects login walls, bot checks, soft 404s and other pages served with status 200 in place of the one requested.
import type { Block, DocumentHead } from "./document.ts";

export type Interstitial = "login" | "bot-check" | "consent" | "not-found" | "maintenance" | "error" | "needs-scripts";

/** Whether the requested page probably still exists behind the interstitial. */
export function hidesPage(interstitial: Interstitial | null): boolean {
  return interstitial !== null && interstitial !== "not-found" && interstitial !== "needs-scripts";
}

/** Whether the interstitial only refuses this client, so that other visitors may see the page. */
export function needsLogin(interstitial: Interstitial | null): boolean {
  return interstitial === "login" || interstitial === "bot-check";
}

/** A page with more text is real content, even if it is about logins or errors. */
const MAX_INTERSTITIAL_LENGTH = 800;
const MAX_SHELL_LENGTH = 60;

/** Matched against the title, each of the title's separated parts, and the first heading. */
const TITLE_PATTERNS: readonly [Interstitial, RegExp][] = [
  [
    "not-found",
    /^(?:oops\W*|sorry\W*|error\W*)?(?:404\b\W*(?:error\W*)?)?(?:(?:(?:the |this |that )?(?:page|file|article|document|content) )?(?:was |is |could |can)?(?:not|n[o'’]t) (?:be )?found|page (?:does ?n[o'’]t exist|unavailable)|nothing (?:was )?found|seite nicht gefunden|page (?:introuvable|non trouvée)|página no encontrada|страница не найдена)\W*(?:404\W*)?$|^(?:error )?404(?: error)?$/i,
  ],
  [
    "login",
    /^(?:please )?(?:(?:log|sign) ?(?:in|on)(?: (?:required|to continue|to \S+(?: \S+)?))?|authentication required|access denied|anmelden|anmeldung|connexion|iniciar sesión)\W*$/i,
  ],
  [
    "bot-check",
    /^(?:just a moment|attention required|checking your browser|are you a (?:robot|human)|verify(?:ing)? (?:that )?you are (?:a )?human|security check\W*$|making sure you.re not a bot|pardon our interruption)/i,
  ],
  [
    "consent",
    /^(?:before you continue|we value your privacy|your privacy(?: choices)?$|(?:cookie )?consent(?: required)?$|accept cookies|age verification|subscribe to continue)/i,
  ],
  [
    "maintenance",
    /^(?:(?:site |we(?:.re| are) )?(?:down for|under|undergoing) maintenance|service (?:temporarily )?unavailable|we.ll be (?:right )?back)/i,
  ],
  [
    "error",
    /^(?:(?:wh?oops|oops|sorry|error|http)\W*)*(?:5\d\d\W*)?(?:(?:internal server|server|database|application|fatal) error|error establishing a database connection|bad gateway|gateway time-?out|too many requests|(?:looks like )?something went wrong|an? (?:unexpected )?error (?:has )?occurred)\W*(?:5\d\d\W*)?$/i,
  ],
];

/** Matched against the page's text. */
const TEXT_PATTERNS: readonly [Interstitial, RegExp][] = [
  [
    "not-found",
    /\bpage (?:that )?you(?: are|.re| were| have)? (?:looking for|requested|asked for)[^.]{0,40}(?:not|n[o'’]t|no longer)|\b(?:could|can) ?n[o'’]t find (?:the|that|this) page/i,
  ],
  ["login", /\b(?:please|must|need to) (?:log|sign) ?in to (?:continue|view|see|access|read)\b/i],
  [
    "bot-check",
    /enable javascript and cookies to continue|complete the (?:captcha|security check)|verify (?:that )?you are (?:a )?human/i,
  ],
  [
    "error",
    /^(?:error establishing a database connection|there has been a critical error on|(?:php )?fatal error: .* on line \d|the website encountered an unexpected error)/i,
  ],
  ["consent", /\baccept (?:all |our |the )?cookies to continue/i],
  [
    "needs-scripts",
    /\b(?:need to|please|must) (?:enable|turn on) javascript|\bjavascript (?:is required|must be enabled)/i,
  ],
];

/**
 * The blocks are read only if they are short. `mayBeShell` means that the page has scripts and almost no links, like the
 * shell of a client-rendered app.
 */
export function interstitialOf(
  { title, asksPassword }: Pick<DocumentHead, "title" | "asksPassword">,
  { unlinkedLength: length, read }: { unlinkedLength: number; read(): readonly Block[] },
  mayBeShell = false,
): Interstitial | null {
  if (length > MAX_INTERSTITIAL_LENGTH) return null;
  const blocks = read();
  const headlines = [title, ...title.split(/ [-–—|·:] |: /), blocks.find(({ kind }) => kind === "heading")?.text ?? ""];
  const text = blocks
    .slice(0, 50)
    .map((block) => block.text)
    .join(" ");
  const interstitial =
    TITLE_PATTERNS.find(([, pattern]) => headlines.some((headline) => pattern.test(headline)))?.[0] ??
    TEXT_PATTERNS.find(([, pattern]) => pattern.test(text))?.[0];
  if (interstitial) return interstitial;
  // Many sites have a login box on every page, so a password field alone says little.
  if (asksPassword && /\b(?:log|sign) ?(?:in|on)\b|password/i.test(`${headlines.join(" ")} ${text}`)) return "login";
  return mayBeShell && length <= MAX_SHELL_LENGTH ? "needs-scripts" : null;
}
