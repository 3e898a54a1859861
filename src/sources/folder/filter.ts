import type { OptionsInForce } from "../../crawl/options.ts";
import type { Cause } from "../../store/crawl.ts";
import { globTest, type UrlTest } from "../../url/glob.ts";
import { type Addresses, escaped } from "./addresses.ts";
import type { IgnoreRules } from "./ignore-rules.ts";
import { type BytePath, nameOf } from "./paths.ts";

/** What editors and file managers leave beside the files that people made. */
const LITTER = /~$|^~\$|^#.*#$|^(?:thumbs\.db|desktop\.ini|\$recycle\.bin|__pycache__|lost\+found)$/is;
/** A built site's pages use these, and nobody searches the site for them. */
const SITE_PARTS =
  /\.(?:css|[cm]?js|json|map|xml|webmanifest|wasm|png|jpe?g|gif|svg|webp|avif|ico|woff2?|[to]tf|eot|gz|br)$|^(?:robots\.txt|404\.html|CNAME)$/i;

const ignored = (detail: string): Cause => ({ reason: "ignored", detail });
const excluded = (detail: string): Cause => ({ reason: "excluded", detail });

/** Which of a folder's files and folders a source takes. */
export class FolderFilter {
  readonly #addresses: Addresses;
  readonly #maxDepth: number;
  readonly #isIncluded: UrlTest;
  readonly #isExcluded: UrlTest;
  readonly #excludesAllUnder: UrlTest;

  constructor(addresses: Addresses, { include, exclude, maxDepth }: OptionsInForce) {
    this.#addresses = addresses;
    this.#maxDepth = maxDepth;
    this.#isIncluded = include.length > 0 ? globTest(include) : () => true;
    this.#isExcluded = globTest(exclude);
    this.#excludesAllUnder = globTest(exclude.filter((glob) => glob.endsWith("*")));
  }

  /** `depth` is 1 for what lies directly in the folder. */
  refusalOf(path: BytePath, isFolder: boolean, depth: number, rules: IgnoreRules): Cause | null {
    return this.#ignoring(path, isFolder, rules) ?? this.#excluding(path, isFolder) ?? this.#limit(isFolder, depth);
  }

  #ignoring(path: BytePath, isFolder: boolean, rules: IgnoreRules): Cause | null {
    const verdict = rules.verdictOn(path, isFolder);
    if (verdict?.isIgnored) return ignored(`${verdict.file} names it; --no-ignore reads no ignore files`);
    const name = nameOf(path);
    // Git lets in `.gitkeep` and `.env.example` for reasons of its own.
    if (verdict?.isOwn) {
      // `!*/` lets in every folder, and is not meant for `.git`.
      const isByName = rules.verdictOn(`${path.slice(0, -name.length)}_${name}`, isFolder)?.isIgnored !== false;
      if (isByName || !(name.startsWith(".") || name === "node_modules")) return null;
    }
    const cure = 'a line with "!" and its name in .itsyignore lets it in';
    if (name.startsWith(".")) return ignored(`it is hidden; ${cure}`);
    if (name === "node_modules" || LITTER.test(name)) return ignored(`a program keeps it for its own use; ${cure}`);
    return this.#addresses.isPublic && !isFolder && SITE_PARTS.test(name)
      ? { reason: "unsupported-type", detail: `it is a part of the site, and none of its pages; ${cure}` }
      : null;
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
