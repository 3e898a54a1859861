import { join, posix } from "node:path";
import { compareText } from "../../base/collections.ts";
import { ItsyError } from "../../base/errors.ts";
import type { Holdings } from "../../engine/holdings.ts";
import { Unreadable } from "../../extract/document.ts";
import { firstHeader } from "../../extract/headers.ts";
import { decodeHtml } from "../../extract/html/decode.ts";
import { parseMediaType } from "../../extract/media-type.ts";
import { type Replace, rewriteMarkup } from "../../extract/references/markup.ts";
import { rewriteStyleSheet } from "../../extract/references/style-sheet.ts";
import { isWebUrl, normalizeUrl } from "../../url/normalize.ts";
import { type MirrorFile, toMirrorFile } from "./file-kinds.ts";
import { claimFiles, type Written } from "./manifest.ts";
import { nameFiles } from "./names.ts";
import { OutputFolder } from "./output-folder.ts";

export interface MirrorSummary {
  files: number;
  bytes: number;
  /** The file of each source's first page. */
  start: string[];
  /** What its pages use or link to, and the crawl could not get. What they use comes first. */
  missing: { url: string; reason: string; detail: string }[];
  /** How many assets no crawl has asked for. */
  unfetched: number;
}

/** A file has no header to name its encoding, and this mark outranks whatever its text declares. */
const BYTE_ORDER_MARK = "\ufeff";
/** A link that is skipped for another reason was never meant to be in the copy. */
const WITHHELD = ["robots", "private-address"];

/** Writes a copy of the stored web that browses from disk, with a folder for each host. */
export async function exportMirror(
  holdings: Holdings,
  path: string,
  signal: AbortSignal,
  force = false,
): Promise<MirrorSummary> {
  const files: MirrorFile[] = [];
  for await (const capture of holdings.captures())
    if (isWebUrl(capture.url)) files.push(await toMirrorFile(capture, holdings));
  if (files.length === 0) throw new ItsyError("input", "there is no page from the web to mirror; crawl a site first");
  const paths = nameFiles(files);
  const folder = new OutputFolder(path, holdings.isOwnFile);
  /** By URL, whether a page needs it in order to show. */
  const lacking = new Map<string, boolean>();
  const replacerFor =
    (from: string): Replace =>
    (href, use) => {
      const url = holdings.destinationOf(normalizeUrl(href) ?? href);
      const to = paths.get(url);
      if (use === "identity") return href;
      if (to !== undefined) return linkBetween(from, to) + (/#.*/s.exec(href)?.[0] ?? "");
      if (!holdings.isBlocked(url)) lacking.set(url, use === "asset" || (lacking.get(url) ?? false));
      return href;
    };

  const read = async (file: MirrorFile): Promise<Written | null> => {
    const stored = await holdings.body(file.url);
    const replace = replacerFor(paths.get(file.url) ?? "");
    return stored && { body: stored.body, content: contentOf(file, stored.body, stored.rendered, replace) };
  };
  const wanted = new Map(files.map((file) => [paths.get(file.url) ?? "", () => read(file)]));
  await claimFiles(folder, wanted, force);

  let bytes = 0;
  for (const [within, prepare] of wanted) {
    // Lets Ctrl-C be heard.
    await new Promise(setImmediate);
    signal.throwIfAborted();
    const content = (await prepare())?.content;
    if (content === undefined) continue;
    folder.write(within, content);
    bytes += Buffer.byteLength(content);
  }
  const firstPage = files.find(({ kind }) => kind === "page")?.url ?? files[0].url;
  const seeds = holdings.sources.map(({ seed }) => holdings.destinationOf(seed)).filter((url) => paths.has(url));
  const start = (seeds.length > 0 ? seeds : [firstPage]).map((url) => join(path, paths.get(url) ?? ""));
  return { files: files.length, bytes, start, ...(await explain(lacking, holdings)) };
}

function linkBetween(from: string, to: string): string {
  return posix
    .relative(posix.dirname(`/${from}`), `/${to}`)
    .split("/")
    .map(encodeURIComponent)
    .join("/");
}

function contentOf(file: MirrorFile, body: Buffer, rendered: string | undefined, replace: Replace): string | Buffer {
  const { url, kind, headers } = file;
  if (kind === "other") return body;
  try {
    if (kind === "style") {
      const { charset } = parseMediaType(firstHeader(headers, "content-type"));
      const css = rewriteStyleSheet(body, charset, url, replace);
      return /\P{ASCII}/u.test(css) ? BYTE_ORDER_MARK + css : css;
    }
    // A rendered page has been drawn already. Its scripts would draw it again, from data that they cannot reach.
    const html = rewriteMarkup(decodeHtml({ url, headers, body }, rendered), url, replace, rendered !== undefined);
    return /^[^!]*(?:!doctype[^!]*)?<meta charset=["']?utf-8/i.test(html.slice(0, 300)) ? html : BYTE_ORDER_MARK + html;
  } catch (error) {
    if (error instanceof Unreadable) return body;
    throw error;
  }
}

async function explain(
  lacking: ReadonlyMap<string, boolean>,
  holdings: Holdings,
): Promise<Pick<MirrorSummary, "missing" | "unfetched">> {
  const missing: MirrorSummary["missing"] = [];
  let unfetched = 0;
  const assetsFirst = [...lacking].sort((a, b) => Number(b[1]) - Number(a[1]) || compareText(a[0], b[0]));
  for (const [url, isAsset] of assetsFirst) {
    const report = await holdings.report(url);
    const reason = report?.reason ?? report?.state ?? "";
    if (!report) unfetched += Number(isAsset);
    else if (isAsset || report.state === "failed" || WITHHELD.includes(reason))
      missing.push({ url, reason, detail: report.detail ?? "" });
  }
  return { missing, unfetched };
}
