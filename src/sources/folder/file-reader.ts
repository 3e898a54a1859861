import { constants } from "node:fs";
import { readFile } from "node:fs/promises";
import { codeOf } from "../../base/errors.ts";
import { tooLarge } from "../../crawl/net/failure.ts";
import type { Recipe } from "../../extract/digest.ts";
import { mediaTypeOfName } from "../../extract/media-type.ts";
import { digestOf } from "../../extract/packed-document.ts";
import type { Outcome, Visit } from "../../store/crawl.ts";
import { type ImportSetup, type Intake, miss } from "../intake.ts";
import type { Folder } from "./folder.ts";
import { LinkResolver } from "./links.ts";
import { causeOf, nameOf, onDisk } from "./paths.ts";
import type { FoundFile } from "./walk.ts";

/** Since the walk, a pipe or a link may have taken the file's place. */
const CAREFULLY = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW;
/** Two writes this close together may leave the same time. A file system with whole seconds may count in twos. */
const TICK_MS = { fine: 20, coarse: 2000 };

/** The start of a file's stamp, which stays the same when it is moved or renamed. */
export function likenessOf({ size, mtimeMs }: FoundFile): string {
  return `${size}@${mtimeMs}`;
}

/** Reads one folder's files. */
export class FileReader {
  readonly #setup: ImportSetup;
  readonly #intake: Intake;
  readonly #folder: Folder;
  readonly #links: LinkResolver;
  readonly #recipe: Recipe;
  readonly #recipeHash: string;

  constructor(setup: ImportSetup, intake: Intake, folder: Folder) {
    const { recipe } = setup.profile;
    this.#setup = setup;
    this.#intake = intake;
    this.#folder = folder;
    this.#links = new LinkResolver(folder);
    // A robots tag speaks to a site's search, and not to someone who has saved the page.
    this.#recipe = { ...recipe, ignoreRobots: recipe.ignoreRobots || !folder.addresses.isPublic, assets: false };
    this.#recipeHash = digestOf("file", JSON.stringify(this.#recipe));
  }

  /** Equal for as long as reading the file again would give the same. */
  stampOf(file: FoundFile): string {
    return `${likenessOf(file)} ${file.ctimeMs} ${this.#isTooLarge(file) ? "too-large" : this.#recipeHash}`;
  }

  /** How much memory reading it takes, about. */
  costOf(file: FoundFile): number {
    return mediaTypeOf(file) && !this.#isTooLarge(file) ? file.size : 0;
  }

  async read(file: FoundFile, url: string): Promise<Pick<Visit, "outcome" | "file">> {
    const tickMs = file.mtimeMs % 1000 === 0 && file.ctimeMs % 10 === 0 ? TICK_MS.coarse : TICK_MS.fine;
    const isSettled = Math.abs(Date.now() - file.ctimeMs) > tickMs;
    const outcome = await this.#outcomeOf(file, url);
    const isPassingFault = outcome.kind === "failed" && !outcome.gone;
    const stamp = isSettled && !isPassingFault ? this.stampOf(file) : likenessOf(file);
    return { outcome, file: { path: this.#folder.absolute(file.path), stamp, date: Math.floor(file.mtimeMs) } };
  }

  async #outcomeOf(file: FoundFile, url: string): Promise<Outcome> {
    if (this.#isTooLarge(file))
      return miss("failed", "too-large", tooLarge(this.#setup.profile.options.maxBytes).message, { gone: true });
    const type = mediaTypeOf(file);
    let body: Uint8Array = new Uint8Array();
    try {
      if (type) body = await readFile(onDisk(this.#folder.absolute(file.path)), { flag: CAREFULLY });
    } catch (error) {
      return miss("failed", "unreadable", `it cannot be read (${causeOf(error)})`, {
        gone: codeOf(error) === "ENOENT",
      });
    }
    const answer = { status: null, bodyHash: digestOf(body), recipeHash: this.#recipeHash };
    const old = (await this.#setup.store.known(url))?.version;
    if (old?.bodyHash === answer.bodyHash && old.recipeHash === answer.recipeHash)
      return { kind: "unchanged", headers: null };
    const request = { url, headers: { "content-type": type }, body, recipe: this.#recipe, expectListing: false };
    const outcome = await this.#intake.digest({ ...request, keepBody: false, nameOnly: !type }, answer);
    if (outcome.kind === "changed") {
      const { links } = outcome.version;
      links.urls = links.urls.map((target) => this.#links.resolve(target));
    } else if (outcome.kind === "skipped" && outcome.redirect !== null) {
      outcome.redirect = this.#links.resolve(outcome.redirect);
    }
    return outcome;
  }

  #isTooLarge(file: FoundFile): boolean {
    return file.size > this.#setup.profile.options.maxBytes && mediaTypeOf(file) !== undefined;
  }
}

function mediaTypeOf({ path }: FoundFile): string | undefined {
  return mediaTypeOfName(nameOf(path));
}
