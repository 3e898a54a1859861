/** The link to a heading or term, or to its page if no fragment leads there. */
export function linkToAnchor(url: string, anchor: string | undefined): string {
  return (anchor && URL.parse(`#${anchor}`, url)?.href) || url;
}

export function pdfPageOf(url: string, page: number): { title: string; url: string } {
  return { title: `Page ${page}`, url: `${url}#page=${page}` };
}
