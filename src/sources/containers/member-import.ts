// Makes a page of each member of one container, for a folder and for the web alike.

import { contentHash } from "../../document/content-hash.ts";
import { StoredDocument } from "../../document/stored-document.ts";
import { ExpansionError } from "../../formats/containers/expansion.ts";
import { mediaTypeOfPath } from "../../formats/containers/maildir.ts";
import { type Container, type Member, type MemberOptions, membersOf } from "../../formats/containers/members.ts";
import { MIB } from "../../formats/limits.ts";
import { plausibleDate } from "../../formats/mail/dates.ts";
import { hasScanName } from "../../formats/ocr/picture-scan.ts";
import type { ExtractOptions, ParseRequest } from "../../formats/parse-response.ts";
import { secretRefusal } from "../../formats/secrets/secret-files.ts";
import type { MemberEntry } from "../../storage/members.ts";
import type { Cause, Miss, Outcome, Visit } from "../../storage/visits.ts";
import { memberUrl } from "../../url/members.ts";
import type { Budget } from "../budget.ts";
import { converterOf, withConverter } from "../converters.ts";
import { newEntry } from "../fetch-result.ts";
import type { ImportPipeline, ImportSetup } from "../import-pipeline.ts";
import { lastingLimitsOf } from "../remembered-options.ts";
import { pageLimit } from "../scope.ts";
import { bodyOf, faultOf, imagesOfMember, isIgnoredSecret, secretInMember } from "./member-content.ts";
import { formatStamp, isSettled, type MemberStamp, NO_PAGE, parseStamp } from "./member-stamps.ts";

/** A bomb is small. So a container of up to this size is checked against the limits before any of it is stored. */
const MAX_CHECKED_BYTES = 4 * MIB;
const AWAITED_URLS = 1000;

export interface MemberSetup extends ImportSetup {
  pipeline: ImportPipeline;
  budget: Budget;
  extractOptions: ExtractOptions;
  optionsHash: string;
  onPlanned(counts: { unchanged: number; removed: number }): void;
}

export interface ContainerJob {
  url: string;
  depth: number;
  /** Null on the web. */
  path: string | null;
  /** For the members that have no date of their own. */
  date: number | null;
  /** The entries of its members so far. */
  old: readonly MemberEntry[];
  /** Why a member is left out for its name, or null. */
  refusalOf(names: readonly string[], url: string): Cause | null;
}

export interface ImportedMembers {
  /** How many entries its members now have. */
  count: number;
  /** Why not all of it was read. */
  fault: Miss | null;
  /** Resolves when all the members are in the store. */
  stored: Promise<unknown>;
}

export class MemberImporter {
  readonly #setup: MemberSetup;
  readonly #job: ContainerJob;
  readonly #isNarrowedForNow: boolean;
  readonly #unseen: Map<string, MemberEntry>;
  /** Only the latest visits can still be under way. */
  readonly #latest: string[] = [];
  #count = 0;
  #unchanged = 0;

  constructor(setup: MemberSetup, job: ContainerJob) {
    this.#setup = setup;
    this.#job = job;
    this.#isNarrowedForNow = lastingLimitsOf(setup.resolved).differ;
    this.#unseen = new Map(job.old.map((entry) => [entry.url, entry]));
  }

  /** With `resume`, the messages that it names stay as they are. An error of the disk is thrown, and removes nothing. */
  async run(container: Container, resume?: MemberOptions["resume"]): Promise<ImportedMembers> {
    const { store, resolved, pipeline, signal, onPlanned } = this.#setup;
    const { url, refusalOf } = this.#job;
    for (const name of resume?.names ?? []) this.#keep(memberUrl(url, [name]));
    const opens = (names: readonly string[]): boolean => refusalOf(names, memberUrl(url, names)) === null;
    const options = { maxMessageBytes: resolved.options.maxBytes, opens, resume, signal };
    let fault: Miss | null = null;
    try {
      await this.#checkLimits(container, options);
      for await (const member of membersOf(container, options)) await this.#add(member);
    } catch (error) {
      signal.throwIfAborted();
      fault = faultOf(error);
    }
    if (fault?.gone === false) for (const kept of [...this.#unseen.keys()]) this.#keep(kept);
    const unseen = [...this.#unseen.keys()];
    // Many files that are damaged at once get a folder's refresh rejected, which must leave their members.
    const awaitsVerdict = fault !== null && this.#job.path !== null;
    if (awaitsVerdict) await store.members.markGone(resolved.source.id, unseen);
    const removed = awaitsVerdict ? 0 : await store.members.delete(resolved.source.id, unseen);
    onPlanned({ unchanged: this.#unchanged, removed });
    return { count: this.#count, fault, stored: Promise.all(this.#latest.map((one) => pipeline.stored(one))) };
  }

  async #checkLimits(container: Container, options: MemberOptions): Promise<void> {
    if (container.bytes.size > MAX_CHECKED_BYTES || container.format === "mbox") return;
    try {
      for await (const member of membersOf(container, options)) await bodyOf(member, options.maxMessageBytes);
    } catch (error) {
      // What comes before other faults is worth having.
      if (error instanceof ExpansionError) throw error;
    }
  }

  #keep(url: string): void {
    this.#count++;
    if (this.#unseen.get(url)?.held) this.#unchanged++;
    this.#unseen.delete(url);
  }

  async #add(member: Member): Promise<void> {
    const { resolved, budget } = this.#setup;
    const { names, offset, opened } = member;
    const url = memberUrl(this.#job.url, names);
    const old = this.#unseen.get(url);
    const refusal = this.#job.refusalOf(names, url) ?? (await this.#screen(member));
    // Flags for one run may leave out a page that the source keeps.
    if (refusal?.reason === "excluded" && this.#isNarrowedForNow && old?.held) return this.#keep(url);
    if (refusal) {
      // A hidden file such as `.env` keeps its container from being handed out too.
      const hasSecret = refusal.reason === "secret" || (!resolved.options.secrets && (await isIgnoredSecret(member)));
      return this.#refuse(url, refusal, { hash: NO_PAGE, offset, hasSecret });
    }

    const request = this.#requestFor(member, url);
    if (!request.isDetached) request.images = await imagesOfMember(member, url);
    const body = opened ? (opened.problem ? faultOf(opened.problem) : Buffer.of()) : await this.#bodyOf(member);
    const isRead = body instanceof Uint8Array;
    const bodyHash = contentHash(isRead ? body : JSON.stringify([body.detail, request.images]));
    const hash = contentHash(bodyHash, withConverter(this.#setup.optionsHash, request.converter), String(member.date));
    const before = old && isSettled(old) ? parseStamp(old.stamp) : null;
    if (before?.hash === hash && before.offset === offset) return this.#keep(url);
    if (!old?.held && !(await budget.reserve())) return this.#refuse(url, pageLimit(resolved.options.maxPages), null);

    const date = plausibleDate(member.date) ?? this.#job.date;
    const read = async (): Promise<Partial<Visit>> => {
      const file = (stamp: MemberStamp | null): Visit["file"] => this.#fileOf(stamp, date);
      // A message that has moved within its mailbox is not parsed again.
      if (before?.hash === hash)
        return { outcome: { kind: "unchanged", headers: null }, file: file({ ...before, offset }) };
      const outcome = await this.#parse(request, body, bodyHash);
      const document = outcome.kind === "changed" ? outcome.version.document : null;
      const hasCommandFailed = request.converter !== undefined && document?.nameOnly?.reason === "unreadable";
      const isPassing = outcome.kind === "failed" || (!isRead && !body.gone) || hasCommandFailed;
      const hasSecret = document !== null && new StoredDocument(document.bytes).head.hasSecret === true;
      return { outcome, file: file(isPassing ? null : { hash: document ? hash : NO_PAGE, offset, hasSecret }) };
    };
    await this.#visit(url, isRead ? body.length : 0, read, { budget, isReserved: !old?.held });
  }

  async #screen(member: Member): Promise<Cause | null> {
    const secret = this.#setup.resolved.options.secrets ? null : await secretInMember(member);
    return secret === null ? null : secretRefusal(secret);
  }

  async #bodyOf(member: Member): Promise<Buffer | Miss> {
    const { options } = this.#setup.resolved;
    const isOtherwiseRead = (path: string): boolean =>
      converterOf(options, path) !== undefined || (options.ocr !== undefined && hasScanName(path));
    const body = await bodyOf(member, options.maxBytes, isOtherwiseRead);
    const isSpared = this.#isNarrowedForNow && !(body instanceof Uint8Array) && body.reason === "too-large";
    return isSpared ? { ...body, gone: false } : body;
  }

  #requestFor({ names, opened }: Member, url: string): Omit<ParseRequest, "body"> {
    const path = names[names.length - 1];
    const name = encodeURIComponent(path.slice(path.lastIndexOf("/") + 1));
    const headers = {
      "content-type": mediaTypeOfPath(path),
      "content-disposition": `inline; filename*=UTF-8''${name}`,
    };
    // A robots tag speaks of a page on a site, and not of its copy in an archive.
    const extractOptions = { ...this.#setup.extractOptions, ignoreRobots: true, assets: false };
    const [isContainer, isDetached] = [opened?.problem === null, !url.startsWith("file:")];
    const converter = opened ? undefined : converterOf(this.#setup.resolved.options, path);
    return { url, headers, extractOptions, expectListing: false, keepBody: false, isContainer, isDetached, converter };
  }

  #parse(request: Omit<ParseRequest, "body">, body: Buffer | Miss, bodyHash: string): Promise<Outcome> {
    const { pipeline, optionsHash } = this.#setup;
    const head = { status: null, headers: request.headers, bodyHash, optionsHash };
    return body instanceof Uint8Array
      ? pipeline.parseOrName({ ...request, body }, head)
      : pipeline.nameOnly(request, head, body);
  }

  /** With no `stamp`, the next crawl opens the container again. */
  async #refuse(url: string, refusal: Cause, stamp: MemberStamp | null): Promise<void> {
    const { store, resolved, onPlanned } = this.#setup;
    if (this.#unseen.get(url)?.held)
      onPlanned({ unchanged: 0, removed: await store.crawl.release(resolved.source.id, [{ url, refusal }]) });
    await this.#visit(url, 0, async () => ({ refusal, file: this.#fileOf(stamp, null) }));
  }

  #fileOf(stamp: MemberStamp | null, date: number | null): Visit["file"] {
    return { path: this.#job.path, stamp: stamp && formatStamp(stamp), date };
  }

  async #visit(
    url: string,
    bytes: number,
    read: () => Promise<Partial<Visit>>,
    claim?: Parameters<ImportPipeline["add"]>[3],
  ): Promise<void> {
    const { resolved, pipeline } = this.#setup;
    const entry = newEntry(resolved.source.id, url, "member", this.#job.depth + 1);
    this.#count++;
    this.#unseen.delete(url);
    if (this.#latest.push(url) > AWAITED_URLS) this.#latest.shift();
    await pipeline.add(url, bytes, async () => ({ entry, outcome: null, refusal: null, ...(await read()) }), claim);
  }
}
