import { readFile } from "node:fs/promises";
import { codeOf } from "../../base/errors.ts";
import { contentHash } from "../../document/packed-document.ts";
import { mediaTypeOfName } from "../../formats/media-type.ts";
import type { ExtractOptions } from "../../formats/parse-response.ts";
import type { Cause, Outcome, Visit } from "../../storage/visits.ts";
import { type ImportPipeline, miss } from "../import-pipeline.ts";
import { tooLarge } from "../web/net/failure.ts";
import { FileLinkResolver, type Folder } from "./folder.ts";
import type { FolderSetup } from "./folder-import.ts";
import { causeOf, nameOf, onDisk, SAFE_READ_FLAGS } from "./paths.ts";
import { secretIn, secretInFile } from "./secrets.ts";
import type { WalkedFile } from "./walk.ts";

/** Two writes this close together may leave the same time. A file system with whole seconds may count in twos. */
const TICK_MS = { fine: 20, coarse: 2000 };
/** In the stamp of a file that was found to be no secret. Change it with the rules, and every file is looked at again. */
const SCREENED = "screened-1";

/** The start of a file's stamp, which stays the same when it is moved or renamed. */
export function fingerprintOf({ size, mtimeMs }: WalkedFile): string {
  return `${size}@${mtimeMs}`;
}

/** Reads one folder's files. */
export class FileReader {
  readonly #setup: FolderSetup;
  readonly #pipeline: ImportPipeline;
  readonly #folder: Folder;
  readonly #links: FileLinkResolver;
  readonly #extractOptions: ExtractOptions;
  readonly #optionsHash: string;

  constructor(setup: FolderSetup, pipeline: ImportPipeline, folder: Folder) {
    const { extractOptions } = setup.resolved;
    this.#setup = setup;
    this.#pipeline = pipeline;
    this.#folder = folder;
    this.#links = new FileLinkResolver(folder);
    // A robots tag speaks to a site's search, and not to someone who has saved the page.
    this.#extractOptions = {
      ...extractOptions,
      ignoreRobots: extractOptions.ignoreRobots || !folder.addresses.isPublic,
      assets: false,
    };
    this.#optionsHash = contentHash("file", JSON.stringify(this.#extractOptions));
  }

  /** Equal for as long as reading the file again would give the same. */
  stampOf(file: WalkedFile): string {
    const reading = this.#isTooLarge(file) ? "too-large" : this.#optionsHash;
    const screening = this.#setup.resolved.options.secrets ? "" : ` ${SCREENED}`;
    return `${fingerprintOf(file)} ${file.ctimeMs} ${reading}${screening}`;
  }

  /** How much memory reading it takes, about. */
  costOf(file: WalkedFile): number {
    return mediaTypeOf(file) && !this.#isTooLarge(file) ? file.size : 0;
  }

  async read(file: WalkedFile, url: string): Promise<Pick<Visit, "outcome" | "refusal" | "file">> {
    const tickMs = file.mtimeMs % 1000 === 0 && file.ctimeMs % 10 === 0 ? TICK_MS.coarse : TICK_MS.fine;
    const isSettled = Math.abs(Date.now() - file.ctimeMs) > tickMs;
    const path = this.#folder.absolute(file.path);
    const body = await this.#bodyOf(file);
    const refusal = await this.#screen(file, body);
    if (refusal) {
      await this.#release(url, refusal);
      return { outcome: null, refusal, file: { path, stamp: null, date: null } };
    }
    const outcome = body instanceof Uint8Array ? await this.#outcomeOf(file, url, body) : body;
    const isPassingFault = outcome.kind === "failed" && !outcome.gone;
    const stamp = isSettled && !isPassingFault ? this.stampOf(file) : fingerprintOf(file);
    return { outcome, refusal: null, file: { path, stamp, date: Math.floor(file.mtimeMs) } };
  }

  /** Empty for a file that is found by its name alone. An outcome says why there is none. */
  async #bodyOf(file: WalkedFile): Promise<Uint8Array | Outcome> {
    if (this.#isTooLarge(file))
      return miss("failed", "too-large", tooLarge(this.#setup.resolved.options.maxBytes).message, { gone: true });
    if (!mediaTypeOf(file)) return new Uint8Array();
    try {
      return await readFile(onDisk(this.#folder.absolute(file.path)), { flag: SAFE_READ_FLAGS });
    } catch (error) {
      return miss("failed", "unreadable", `it cannot be read (${causeOf(error)})`, {
        gone: codeOf(error) === "ENOENT",
      });
    }
  }

  async #screen(file: WalkedFile, body: Uint8Array | Outcome): Promise<Cause | null> {
    if (this.#setup.resolved.options.secrets) return null;
    const path = this.#folder.absolute(file.path);
    const secret = body instanceof Uint8Array && body.length > 0 ? secretIn(path, body) : await secretInFile(path);
    return secret === null ? null : { reason: "secret", detail: `${secret}; --secrets takes such files` };
  }

  /** A stored secret is removed at once. It is not staged, so a refresh that is rolled back cannot bring it back. */
  async #release(url: string, refusal: Cause): Promise<void> {
    const { store, resolved, onPlanned } = this.#setup;
    if ((await store.crawl.known(url))?.version)
      onPlanned({ unchanged: 0, removed: await store.crawl.release(resolved.source.id, [{ url, refusal }]) });
  }

  async #outcomeOf(file: WalkedFile, url: string, body: Uint8Array): Promise<Outcome> {
    const type = mediaTypeOf(file);
    const answer = { status: null, bodyHash: contentHash(body), optionsHash: this.#optionsHash };
    const old = (await this.#setup.store.crawl.known(url))?.version;
    if (old?.bodyHash === answer.bodyHash && old.optionsHash === answer.optionsHash)
      return { kind: "unchanged", headers: null };
    const request = {
      url,
      headers: { "content-type": type },
      body,
      extractOptions: this.#extractOptions,
      expectListing: false,
    };
    const outcome = await this.#pipeline.parse({ ...request, keepBody: false, nameOnly: !type }, answer);
    if (outcome.kind === "changed") {
      const { links } = outcome.version;
      links.urls = links.urls.map((target) => this.#links.resolve(target));
    } else if (outcome.kind === "skipped" && outcome.redirect !== null) {
      outcome.redirect = this.#links.resolve(outcome.redirect);
    }
    return outcome;
  }

  #isTooLarge(file: WalkedFile): boolean {
    return file.size > this.#setup.resolved.options.maxBytes && mediaTypeOf(file) !== undefined;
  }
}

function mediaTypeOf({ path }: WalkedFile): string | undefined {
  return mediaTypeOfName(nameOf(path));
}
