import { join, posix } from "node:path";
import { compareText } from "../../base/collections.ts";
import { ItsyError } from "../../base/errors.ts";
import { UnreadableDocumentError } from "../../document/document.ts";
import { firstHeader, type HttpHeaders } from "../../document/headers.ts";
import { fileTypeOfMediaType } from "../../formats/file-types.ts";
import { fileTypeOf, parseMediaType } from "../../formats/media-type.ts";
import { isStyleSheet } from "../../formats/references/assets.ts";
import { rewriteHtml, rewriteStyleSheet, type UrlReplacer } from "../../formats/references/rewrite.ts";
import { decodeHtml } from "../../formats/references/xhtml.ts";
import type { CaptureReader } from "../../reader/captures.ts";
import type { Capture } from "../../storage/captures.ts";
import { isWebUrl, normalizeUrl } from "../../url/normalize.ts";
import { extensionOf } from "../../url/parts.ts";
import { nameFiles, type Wanted } from "./names.ts";
import { claimFiles, deleteClaimed, OutputFolder, type Written } from "./output-folder.ts";

export interface MirrorSummary {
  files: number;
  bytes: number;
  /** The file of each source's first page. */
  start: string[];
  /** What its pages use or link to, and the crawl could not get. What they use comes first. */
  missing: { url: string; reason: string; detail: string }[];
  /** How many assets no crawl has asked for. */
  unfetched: number;
  /** How many pages a rule of access keeps out of it. */
  restrictedCount: number;
}

/** A file has no header to name its encoding, and this mark outranks whatever its text declares. */
const BYTE_ORDER_MARK = "\ufeff";
/** A link that is skipped for another reason was never meant to be in the copy. */
const WITHHELD = ["robots", "private-address"];

/** Writes a copy of the stored web that browses from disk, with a folder for each host. */
export async function exportMirror(
  captures: CaptureReader,
  path: string,
  signal: AbortSignal,
  force = false,
): Promise<MirrorSummary> {
  const files: MirrorFile[] = [];
  for await (const capture of captures.all())
    if (isWebUrl(capture.url)) files.push(await toMirrorFile(capture, captures));
  const { restrictedCount } = captures;
  if (restrictedCount > 0) await deleteRestricted(captures, path, files);
  if (files.length === 0 && restrictedCount > 0)
    throw new ItsyError("input", 'every page is restricted; "itsy export mirror --as" says whose pages to copy');
  if (files.length === 0) throw new ItsyError("input", "there is no page from the web to mirror; crawl a site first");
  const paths = nameFiles(files);
  const folder = new OutputFolder(path, captures.isOwnFile);
  /** By URL, whether a page needs it in order to show. */
  const lacking = new Map<string, boolean>();
  const replacerFor =
    (from: string): UrlReplacer =>
    (href, use) => {
      const url = captures.destinationOf(normalizeUrl(href) ?? href);
      const to = paths.get(url);
      if (use === "identity") return href;
      if (to !== undefined) return linkBetween(from, to) + (/#.*/s.exec(href)?.[0] ?? "");
      if (!captures.isBlocked(url)) lacking.set(url, use === "asset" || (lacking.get(url) ?? false));
      return href;
    };

  const read = async (file: MirrorFile): Promise<Written | null> => {
    const stored = await captures.body(file.url);
    const replace = replacerFor(paths.get(file.url) ?? "");
    return stored && { body: stored.body, content: contentOf(file, stored, replace) };
  };
  const wanted = new Map(files.map((file) => [paths.get(file.url) ?? "", () => read(file)]));
  await claimFiles(folder, wanted, force);

  let bytes = 0;
  for (const [within, prepare] of wanted) {
    // Yields, so that Ctrl-C is handled.
    await new Promise(setImmediate);
    signal.throwIfAborted();
    const content = (await prepare())?.content;
    if (content === undefined) continue;
    folder.write(within, content);
    bytes += Buffer.byteLength(content);
  }
  const firstPage = files.find(({ kind }) => kind === "page")?.url ?? files[0].url;
  const seeds = captures.sources.map(({ seed }) => captures.destinationOf(seed)).filter((url) => paths.has(url));
  const start = (seeds.length > 0 ? seeds : [firstPage]).map((url) => join(path, paths.get(url) ?? ""));
  return { files: files.length, bytes, start, restrictedCount, ...(await explain(lacking, captures)) };
}

/** An earlier export to this folder may have pages that a rule has shut since. */
async function deleteRestricted(captures: CaptureReader, path: string, shown: readonly MirrorFile[]): Promise<void> {
  const withheld: MirrorFile[] = [];
  for await (const capture of captures.withheld())
    if (isWebUrl(capture.url)) withheld.push(await toMirrorFile(capture, captures));
  // Where two URLs want one name, each file's depends on the others that were exported with it.
  const names = [nameFiles([...shown, ...withheld]), nameFiles(withheld)];
  deleteClaimed(
    new OutputFolder(path, captures.isOwnFile),
    names.flatMap((paths) => withheld.flatMap(({ url }) => paths.get(url) ?? [])),
  );
}

function linkBetween(from: string, to: string): string {
  return posix
    .relative(posix.dirname(`/${from}`), `/${to}`)
    .split("/")
    .map(encodeURIComponent)
    .join("/");
}

function contentOf(file: MirrorFile, { body, rendered }: StoredBody, replace: UrlReplacer): string | Buffer {
  const { url, kind, headers } = file;
  if (kind === "other") return body;
  try {
    if (kind === "style") {
      const { charset } = parseMediaType(firstHeader(headers, "content-type"));
      const css = rewriteStyleSheet(body, charset, url, replace);
      return /\P{ASCII}/u.test(css) ? BYTE_ORDER_MARK + css : css;
    }
    // A rendered page has been drawn already. Its scripts would draw it again, from data that they cannot reach.
    const html = rewriteHtml(decodeHtml({ url, headers, body, rendered }), url, replace, rendered !== undefined);
    return /^[^!]*(?:!doctype[^!]*)?<meta charset=["']?utf-8/i.test(html.slice(0, 300)) ? html : BYTE_ORDER_MARK + html;
  } catch (error) {
    if (error instanceof UnreadableDocumentError) return body;
    throw error;
  }
}

async function explain(
  lacking: ReadonlyMap<string, boolean>,
  captures: CaptureReader,
): Promise<Pick<MirrorSummary, "missing" | "unfetched">> {
  const missing: MirrorSummary["missing"] = [];
  let unfetched = 0;
  const assetsFirst = [...lacking].sort((a, b) => Number(b[1]) - Number(a[1]) || compareText(a[0], b[0]));
  for (const [url, isAsset] of assetsFirst) {
    const report = await captures.report(url);
    const reason = report?.reason ?? report?.state ?? "";
    if (!report) unfetched += Number(isAsset);
    else if (isAsset || report.state === "failed" || WITHHELD.includes(reason))
      missing.push({ url, reason, detail: report.detail ?? "" });
  }
  return { missing, unfetched };
}

const PAGE_EXTENSIONS = ["html", "htm"];
const IMAGE_EXTENSIONS = new Map([
  ["image/svg+xml", ["svg"]],
  ["image/jpeg", ["jpg", "jpeg"]],
  ...["png", "gif", "webp", "avif"].map((name): [string, string[]] => [`image/${name}`, [name]]),
]);

type StoredBody = { body: Buffer; rendered?: string };

interface MirrorFile extends Wanted {
  /** The addresses in a page or a style sheet are rewritten. Any other file is copied. */
  kind: "page" | "style" | "other";
  headers: HttpHeaders;
}

async function toMirrorFile(capture: Capture, captures: CaptureReader): Promise<MirrorFile> {
  const { url, headers } = capture;
  const { essence } = parseMediaType(firstHeader(headers, "content-type"));
  if (await isPage(capture, captures)) return { url, headers, kind: "page", extensions: PAGE_EXTENSIONS };
  if (isStyleSheet(url, headers)) return { url, headers, kind: "style", extensions: ["css"] };
  // Servers give these two labels to all sorts.
  const isVague = essence === "text/plain" || essence === "text/html";
  const known = isVague ? undefined : (IMAGE_EXTENSIONS.get(essence) ?? fileTypeOfMediaType(essence)?.extensions);
  const wouldPassForPage = [...PAGE_EXTENSIONS, "xhtml", "shtml"].includes(extensionOf(url));
  return { url, headers, kind: "other", extensions: known ?? (wouldPassForPage ? ["txt"] : []) };
}

async function isPage({ url, kind, headers }: Capture, captures: CaptureReader): Promise<boolean> {
  if (kind !== "page" && kind !== "noindex") return false;
  const { format } = parseMediaType(firstHeader(headers, "content-type"));
  if (format !== "unlabelled" && format !== "xml") return format === "html";
  const stored = await captures.body(url);
  return stored !== null && fileTypeOf({ url, headers, body: stored.body })?.format === "html";
}
