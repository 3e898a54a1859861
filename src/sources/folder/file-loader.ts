import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { codeOf } from "../../base/errors.ts";
import { contentHash } from "../../document/content-hash.ts";
import { mediaTypeOfPath } from "../../formats/containers/maildir.ts";
import type { Converter } from "../../formats/converter.ts";
import { hasScanName } from "../../formats/ocr/picture-scan.ts";
import type { ExtractOptions, ParseRequest } from "../../formats/parse-response.ts";
import { secretRefusal } from "../../formats/secrets/secret-files.ts";
import type { Cause, Miss, Outcome, Visit } from "../../storage/visits.ts";
import { converterOf, withConverter } from "../converters.ts";
import { miss, type ResponseHead, UNKNOWN_TYPE } from "../fetch-result.ts";
import { tooLarge } from "../web/net/failure.ts";
import { linkResolver } from "./folder.ts";
import type { FolderContext } from "./folder-import.ts";
import { type BytePath, causeOf, fingerprintOf, nameOf, onDisk, SAFE_READ_FLAGS } from "./paths.ts";
import { imagesOfFile } from "./pictures.ts";
import { secretIn, secretInFile } from "./secrets.ts";
import type { WalkedFile } from "./walk.ts";

/** Two writes this close together may leave the same time. A file system with whole seconds may count in twos. */
const TICK_MS = { fine: 20, coarse: 2000 };
/** In the stamp of a file that was found to be no secret. Change it with the rules, and every file is looked at again. */
const SCREENED = "screened-1";
const VANISHED = miss("failed", "unreadable", "it cannot be read (no such file or directory)", { gone: true });

/** Whether another write would give the file another time. */
export function hasSettled({ mtimeMs, ctimeMs }: WalkedFile): boolean {
  const tickMs = mtimeMs % 1000 === 0 && ctimeMs % 10 === 0 ? TICK_MS.coarse : TICK_MS.fine;
  return Math.abs(Date.now() - ctimeMs) > tickMs;
}

/** Reads one folder's files. */
export class FolderFileLoader {
  readonly #context: FolderContext;
  readonly #resolveLink: (url: string) => string;
  readonly extractOptions: ExtractOptions;
  readonly optionsHash: string;

  constructor(context: FolderContext) {
    const { resolved, folder } = context;
    this.#context = context;
    this.#resolveLink = linkResolver(folder);
    // A robots tag speaks to a site's search, and not to someone who has saved the page.
    const ignoreRobots = resolved.extractOptions.ignoreRobots || !folder.addresses.isPublic;
    this.extractOptions = { ...resolved.extractOptions, ignoreRobots, assets: false };
    this.optionsHash = contentHash("file", JSON.stringify(this.extractOptions));
  }

  /** Equal for as long as reading the file again would give the same. */
  stampOf(file: WalkedFile): string {
    const reading =
      (this.#isTooLarge(file) ? "too-large-" : "") + withConverter(this.optionsHash, this.converterOf(file));
    const screening = this.#context.resolved.options.secrets ? "" : ` ${SCREENED}`;
    return `${fingerprintOf(file)} ${file.ctimeMs} ${reading}${screening}`;
  }

  converterOf({ path }: WalkedFile): Converter | undefined {
    return converterOf(this.#context.resolved.options, path);
  }

  /** How much memory reading it takes, about. */
  costOf(file: WalkedFile): number {
    return this.#isRead(file) && !this.#isTooLarge(file) ? file.size : 0;
  }

  async read(file: WalkedFile, url: string): Promise<Pick<Visit, "outcome" | "refusal" | "file">> {
    const isSettled = hasSettled(file);
    const path = this.#context.folder.absolute(file.path);
    const body = await this.#bodyOf(file, path);
    const refusal = this.#context.resolved.options.secrets ? null : await screen(file, path, body);
    if (refusal) {
      await this.#release(url, refusal);
      return { outcome: null, refusal, file: { path, stamp: null, date: null } };
    }
    const content = body instanceof Uint8Array ? await this.#parse(file, url, body) : body;
    const isFault = content.kind === "failed" || (content.kind === "skipped" && content.redirect === null);
    const outcome = isFault && content !== VANISHED ? await this.#nameOnly(file, url, content) : content;
    // A command that has failed may be mended without a change to its line.
    const mayPass = isFault && (!content.gone || (content.reason === "unreadable" && this.converterOf(file)));
    const stamp = isSettled && !mayPass ? this.stampOf(file) : fingerprintOf(file);
    return { outcome, refusal: null, file: { path, stamp, date: Math.floor(file.mtimeMs) } };
  }

  /** The page of an archive or a mailbox itself. `fault` says why not all of its members were read. */
  containerPage(file: WalkedFile, url: string, fault: Miss | null): Promise<Outcome> {
    if (fault) return this.#nameOnly(file, url, fault);
    const request = { ...this.#requestFor(file, url), body: new Uint8Array(), isContainer: true };
    return this.#context.pipeline.parse(request, this.#headOf(request, contentHash("container")));
  }

  /** The file's bytes, or why they are not read. */
  async #bodyOf(file: WalkedFile, path: BytePath): Promise<Uint8Array | Miss> {
    const { resolved, isNarrowedForNow } = this.#context;
    if (!this.#isRead(file)) return UNKNOWN_TYPE;
    // A file that only a flag for this run makes too large keeps its text.
    if (this.#isTooLarge(file))
      return miss("failed", "too-large", tooLarge(resolved.options.maxBytes).message, { gone: !isNarrowedForNow });
    try {
      return await readFile(onDisk(path), { flag: SAFE_READ_FLAGS });
    } catch (error) {
      if (codeOf(error) === "ENOENT") return VANISHED;
      return miss("failed", "unreadable", `it cannot be read (${causeOf(error)})`);
    }
  }

  /** A stored secret is removed at once. It is not staged, so a refresh that is rolled back cannot bring it back. */
  async #release(url: string, refusal: Cause): Promise<void> {
    const { store, resolved, onPlanned } = this.#context;
    if ((await store.crawl.known(url))?.version)
      onPlanned({ unchanged: 0, removed: await store.crawl.release(resolved.source.id, [{ url, refusal }]) });
  }

  async #parse(file: WalkedFile, url: string, body: Uint8Array): Promise<Outcome> {
    const { store, pipeline } = this.#context;
    const request = this.#requestFor(file, url);
    const head = this.#headOf(request, contentHash(body));
    const old = (await store.crawl.known(url))?.version;
    if (old?.bodyHash === head.bodyHash && old.optionsHash === head.optionsHash && !old.isNameOnly)
      return { kind: "unchanged", headers: null };
    const images = await imagesOfFile(file, this.#context.folder.absolute(file.path), url);
    const outcome = await pipeline.parse({ ...request, body, images }, head);
    if (outcome.kind === "changed") outcome.version.links.urls = outcome.version.links.urls.map(this.#resolveLink);
    if (outcome.kind === "skipped" && outcome.redirect !== null) outcome.redirect = this.#resolveLink(outcome.redirect);
    return outcome;
  }

  async #nameOnly(file: WalkedFile, url: string, fault: Miss): Promise<Outcome> {
    const { pipeline, folder } = this.#context;
    const images = await imagesOfFile(file, folder.absolute(file.path), url);
    const request = { ...this.#requestFor(file, url), images };
    return pipeline.nameOnly(request, this.#headOf(request, contentHash(JSON.stringify(images))), fault);
  }

  #requestFor(file: WalkedFile, url: string): Omit<ParseRequest, "body"> {
    const { addresses } = this.#context.folder;
    const headers = { "content-type": mediaTypeOf(file) };
    const top = addresses.isPublic ? undefined : addresses.root;
    return {
      url,
      headers,
      extractOptions: this.extractOptions,
      expectListing: false,
      keepBody: false,
      top,
      converter: this.converterOf(file),
    };
  }

  #headOf({ headers, converter }: Omit<ParseRequest, "body">, bodyHash: string): ResponseHead {
    return { status: null, headers, bodyHash, optionsHash: withConverter(this.optionsHash, converter) };
  }

  #isTooLarge(file: WalkedFile): boolean {
    return file.size > this.#context.resolved.options.maxBytes && this.#isRead(file);
  }

  #isRead(file: WalkedFile): boolean {
    if (this.converterOf(file)) return true;
    return mediaTypeOf(file) !== undefined || (this.extractOptions.ocr !== undefined && hasScanName(file.path));
  }
}

/** A link is judged by its own name, and by its target's. */
async function screen(file: WalkedFile, path: BytePath, body: Uint8Array | Miss): Promise<Cause | null> {
  const secretAs = async (name: BytePath): Promise<string | null> =>
    body instanceof Uint8Array && body.length > 0 ? secretIn(name, body) : secretInFile(path, name);
  const secret = (await secretAs(path)) ?? (basename(path) === nameOf(file.path) ? null : await secretAs(file.path));
  return secret === null ? null : secretRefusal(secret);
}

function mediaTypeOf({ path }: WalkedFile): string | undefined {
  return mediaTypeOfPath(path);
}
