const STRING = String.raw`"[^"\\\n]*(?:\\[^][^"\\\n]*)*"|'[^'\\\n]*(?:\\[^][^'\\\n]*)*'`;
const ESCAPE = String.raw`\\(?:[\da-f]{1,6}\s?|[^\da-f])`;
const BARE = String.raw`(?=[^\s"'()])[^\s"'()\\]*(?:(?=(?<escape>${ESCAPE}))\k<escape>[^\s"'()\\]*)*`;
/** Comments, other strings and escapes are matched only so that nothing in them is taken for a URL. */
const TOKEN = new RegExp(
  [
    String.raw`/\*[^]*?(?:\*/|$)`,
    "@namespace[^;]*",
    String.raw`(?<![\w-])url\(\s*(?<url>${STRING}|${BARE})\s*\)`,
    String.raw`@import\s*(?<imported>${STRING})`,
    `(?<string>${STRING})`,
    String.raw`["'][^\n]*|\\[^]|image-set\(|[()]`,
  ].join("|"),
  "gi",
);

/** Replaces every URL in `css`. A URL for which `replace` returns null is left unchanged. */
export function rewriteCss(css: string, replace: (href: string) => string | null): string {
  // The depth of parentheses inside `image-set(`. At depth 1, a bare string is a URL.
  let depth = 0;
  return css.replace(TOKEN, (token, ...rest) => {
    const { url, imported, string } = rest.at(-1) as Record<string, string | undefined>;
    if (/^image-set\($/i.test(token) || (depth > 0 && token === "(")) depth++;
    else if (depth > 0 && token === ")") depth--;
    const written = url ?? imported ?? (depth === 1 ? string : undefined);
    const href = written === undefined ? null : replace(unescapedCss(written));
    if (href === null) return token;
    return `${imported ? "@import " : ""}url("${href.replace(/["\\\n\r\f<]/g, escapedCss)}")`;
  });
}

function unescapedCss(written: string): string {
  const text = /^["']/.test(written) ? written.slice(1, -1) : written;
  return text.replace(/\\(?:([\da-f]{1,6})\s?|\n|([\s\S]))/gi, (_, hex?: string, character = "") => {
    if (hex === undefined) return character;
    const code = Number.parseInt(hex, 16);
    return code > 0 && code <= 0x10ffff ? String.fromCodePoint(code) : "\ufffd";
  });
}

function escapedCss(character: string): string {
  return `\\${character.charCodeAt(0).toString(16)} `;
}
