// The limits for reading one scan. docs/scans.md lists them.

export const MAX_SCAN_PAGES = 5000;
/** A sheet of A3 at 600 dpi has 70 million. */
export const MAX_SCAN_PIXELS = 100_000_000;
/** For drawing one page, and again for reading it. */
export const MAX_OCR_PAGE_MS = 180_000;
/** After so many pages that pass a limit, the rest of a file is not tried. */
export const MAX_EXCESSIVE_PAGES = 3;
