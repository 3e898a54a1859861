import { constants } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { decodeBuffer } from "encoding-sniffer";
import ignore, { type Ignore } from "ignore";
import { codeOf } from "../../base/errors.ts";
import type { OptionsInForce } from "../../config/defaults.ts";
import { contentHash } from "../../document/content-hash.ts";
import { maildirPathOf } from "../../formats/containers/maildir.ts";
import type { Cause } from "../../storage/visits.ts";
import { globTest, type UrlTest } from "../../url/glob.ts";
import { escaped, type FolderUrls } from "./folder.ts";
import { type BytePath, childOf, nameOf, onDisk, toBytePath } from "./paths.ts";

/** What editors and file managers leave beside the files that people made. */
const LITTER = /~$|^~\$|^#.*#$|^(?:thumbs\.db|desktop\.ini|\$recycle\.bin|__pycache__|__macosx|lost\+found)$/is;
/** Where package managers install what others have written. */
const LIBRARIES = /^(?:node_modules|bower_components|(?:site|dist)-packages)$/;
/** A built site's pages use these, and nobody searches the site for them. */
const SITE_PARTS =
  /\.(?:css|[cm]?js|json|map|xml|webmanifest|wasm|png|jpe?g|gif|svg|webp|avif|ico|woff2?|[to]tf|eot|br)$|\.(?:html?|css|[cm]?js|json|map|xml|wasm|svg|ico|[to]tf)\.gz$|^(?:robots\.txt|404\.html|CNAME)$/i;
/** The files of a site's own search, as `itsy static` and Pagefind name them. */
const SEARCH_DATA = /^(?:index|[\da-f]{10})\.bin$|\.(?:pf_\w+|pagefind)$/;

const CURE = 'a line with "!" and its name in .itsyignore lets it in';

const ignored = (detail: string): Cause => ({ reason: "ignored", detail });
const excluded = (detail: string): Cause => ({ reason: "excluded", detail });

/** Which of a folder's files and folders a source takes. */
export class FolderFilter {
  readonly #addresses: FolderUrls;
  readonly #maxDepth: number;
  readonly #isIncluded: UrlTest;
  readonly #isExcluded: UrlTest;
  readonly #excludesAllUnder: UrlTest;

  constructor(addresses: FolderUrls, { include, exclude, maxDepth }: OptionsInForce) {
    this.#addresses = addresses;
    this.#maxDepth = maxDepth;
    this.#isIncluded = include.length > 0 ? globTest(include) : () => true;
    this.#isExcluded = globTest(exclude);
    this.#excludesAllUnder = globTest(exclude.filter((glob) => glob.endsWith("*")));
  }

  /** `depth` is 1 for what lies directly in the folder. */
  refusalOf(path: BytePath, isFolder: boolean, depth: number, rules: IgnoreRules): Cause | null {
    return (
      ignoring(path, isFolder, rules) ??
      this.#sitePart(path, isFolder, rules) ??
      this.#excluding(path, isFolder) ??
      this.#limit(isFolder, depth)
    );
  }

  #sitePart(path: BytePath, isFolder: boolean, rules: IgnoreRules): Cause | null {
    if (!this.#addresses.isPublic || isFolder) return null;
    if (!(SITE_PARTS.test(nameOf(path)) || SEARCH_DATA.test(nameOf(path))) || rules.verdictOn(path, false)?.isOwn)
      return null;
    return { reason: "unsupported-type", detail: `it is a part of the site, and none of its pages; ${CURE}` };
  }

  /** A glob may start at the folder, as well as see the whole URL. */
  #excluding(path: BytePath, isFolder: boolean): Cause | null {
    const urls = [this.#addresses.urlOf(path, isFolder), `file:///${escaped(path)}${isFolder ? "/" : ""}`];
    if (urls.some(isFolder ? this.#excludesAllUnder : this.#isExcluded)) return excluded("it matches --exclude");
    return isFolder || urls.some(this.#isIncluded) ? null : excluded("it matches no --include");
  }

  #limit(isFolder: boolean, depth: number): Cause | null {
    if (depth + Number(isFolder) <= this.#maxDepth) return null;
    return { reason: "limit", detail: `it lies deeper than --max-depth ${this.#maxDepth}` };
  }
}

function ignoring(path: BytePath, isFolder: boolean, rules: IgnoreRules): Cause | null {
  const verdict = rules.verdictOn(path, isFolder);
  if (verdict?.isIgnored) return ignored(`${verdict.file} names it; --no-ignore reads no ignore files`);
  const name = nameOf(path);
  // Git lets in `.gitkeep` and `.env.example` for reasons of its own.
  if (verdict?.isOwn) {
    // `!*/` lets in every folder, and is not meant for `.git`.
    const isByName = rules.verdictOn(`${path.slice(0, -name.length)}_${name}`, isFolder)?.isIgnored !== false;
    if (isByName || !(name.startsWith(".") || LIBRARIES.test(name))) return null;
  }
  if (name.startsWith(".") && !(isFolder && rules.hasMailFolders)) return ignored(`it is hidden; ${CURE}`);
  const isDelivering = rules.hasMailFolders && isFolder && name === "tmp";
  if (LIBRARIES.test(name) || isDelivering || LITTER.test(name))
    return ignored(`a program keeps it for its own use; ${CURE}`);
  return null;
}

/** The same rules for the members of the container at `container`. The function takes a member's names and its URL. */
export function memberRefusal(
  container: BytePath,
  rules: IgnoreRules,
  isExcluded: UrlTest,
): (names: readonly string[], url: string) => Cause | null {
  return (names, url) => {
    const steps = toBytePath(names.join("/")).split("/");
    const mailFolder = maildirPathOf(steps.join("/")) === null ? -1 : steps.length - 3;
    let path = container;
    for (const [i, step] of steps.entries()) {
      path = childOf(path, step);
      const cause = ignoring(path, i < steps.length - 1, i === mailFolder ? rules.withMailFolders(true) : rules);
      if (cause) return cause;
    }
    return isExcluded(url) ? excluded("it matches --exclude") : null;
  };
}

const OWN_FILE = ".itsyignore";
/** The later beats the earlier. */
export const IGNORE_FILES: readonly string[] = [".gitignore", OWN_FILE];

/** As git has it: letter case counts where the file system minds it. */
const OPTIONS = { ignoreCase: process.platform !== "linux", allowRelativePaths: true };

interface Layer {
  folder: BytePath;
  name: string;
  patterns: Ignore;
  hash: string;
}

interface IgnoreMatch {
  isIgnored: boolean;
  /** The ignore file that says so. */
  file: string;
  /** Whether it was written for itsy, and not for git. */
  isOwn: boolean;
}

/** The ignore files that hold in one folder. The nearest one that speaks of a path decides. */
export class IgnoreRules {
  /** Whether the folder is a Maildir, whose subfolders have names such as `.Sent`. */
  readonly hasMailFolders: boolean;
  readonly #nearestFirst: readonly Layer[];

  constructor(nearestFirst: readonly Layer[] = [], hasMailFolders = false) {
    this.#nearestFirst = nearestFirst;
    this.hasMailFolders = hasMailFolders;
  }

  /** Equal for as long as the ignore files are. */
  get signature(): string {
    return this.#nearestFirst.map(({ hash }) => hash).join();
  }

  withMailFolders(hasMailFolders: boolean): IgnoreRules {
    return new IgnoreRules(this.#nearestFirst, hasMailFolders);
  }

  /** The rules inside `folder`, which is at `absolute` and holds `names`. Rejects if an ignore file cannot be read. */
  async inside(folder: BytePath, absolute: BytePath, names: readonly BytePath[]): Promise<IgnoreRules> {
    const layers = this.#nearestFirst.map((layer) => readmitting(layer, folder));
    const flag = constants.O_RDONLY | constants.O_NONBLOCK;
    for (const name of IGNORE_FILES.filter((file) => names.includes(file))) {
      const bytes = await readFile(onDisk(join(absolute, name)), { flag }).catch((error) =>
        // It is a link that leads nowhere, or is being saved.
        codeOf(error) === "ENOENT" ? Buffer.alloc(0) : Promise.reject(error),
      );
      const text = decodeBuffer(bytes, { transportLayerEncodingLabel: "utf-8" });
      layers.unshift({
        folder,
        name,
        hash: contentHash(bytes),
        patterns: ignore(OPTIONS).add(text.normalize().split(/\r\n?|\n/)),
      });
    }
    return new IgnoreRules(layers, names.includes("cur") && names.includes("new"));
  }

  verdictOn(path: BytePath, isFolder: boolean): IgnoreMatch | null {
    for (const layer of this.#nearestFirst) {
      const { ignored, unignored } = layer.patterns.test(seenFrom(layer, path) + (isFolder ? "/" : ""));
      if (!ignored && !unignored) continue;
      const file = onDisk(childOf(layer.folder, layer.name)).toString();
      return { isIgnored: ignored, file, isOwn: layer.name === OWN_FILE };
    }
    return null;
  }
}

function seenFrom({ folder }: Layer, path: BytePath): string {
  return onDisk(folder === "" ? path : path.slice(folder.length + 1))
    .toString()
    .normalize();
}

/** A nearer file has let `folder` in. The library would still ignore all that is in it, for its parent's sake. */
function readmitting(layer: Layer, folder: BytePath): Layer {
  const path = seenFrom(layer, folder);
  if (!layer.patterns.ignores(`${path}/`)) return layer;
  const exception = `!/${path.replace(/[\\*?[\] ]/g, "\\$&")}/`;
  return { ...layer, patterns: ignore(OPTIONS).add(layer.patterns).add([exception]) };
}
