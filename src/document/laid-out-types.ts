/** A browser would only download these files, or show their syntax. So a hit opens the server's own layout of them. */
export const LAID_OUT_TYPES: ReadonlySet<string> = new Set(["md", "eml", "msg", "mht", "ipynb", "vcf", "ics"]);
