import { closeSync, openSync, readSync } from "node:fs";
import { open } from "node:fs/promises";
import { isSystemError } from "../../base/errors.ts";
import { counted } from "../../base/format.ts";
import { contentHash } from "../../document/content-hash.ts";
import { bytesInFile } from "../../formats/containers/bytes.ts";
import {
  type ContainerFormat,
  containerFormatOf,
  containerFormatOfName,
  HEAD_BYTES,
  mayBeContainer,
} from "../../formats/containers/container-types.ts";
import { maildirPathOf } from "../../formats/containers/maildir.ts";
import { fileNameOf } from "../../formats/media-type.ts";
import type { MemberEntry } from "../../storage/members.ts";
import type { Visit } from "../../storage/visits.ts";
import { globTest } from "../../url/glob.ts";
import type { Budget } from "../budget.ts";
import type { ImportedMembers } from "../containers/member-import.ts";
import { markOfEntries, membersMark } from "../containers/member-stamps.ts";
import { miss } from "../fetch-result.ts";
import type { PlannedVisit } from "./diff.ts";
import { type FolderFileLoader, hasSettled } from "./file-loader.ts";
import { memberRefusal } from "./filter.ts";
import type { FolderContext } from "./folder-import.ts";
import { causeOf, fingerprintOf, nameOf, onDisk, SAFE_READ_FLAGS } from "./paths.ts";
import { isBestUnopened, secretIn } from "./secrets.ts";
import type { WalkedFile } from "./walk.ts";

type Planned = PlannedVisit & { found: WalkedFile };

/** Reads one folder's archives and mailboxes. Each is a page of its name, and so is each of its members. */
export class FolderContainerLoader {
  readonly #context: FolderContext;
  readonly #files: FolderFileLoader;

  constructor(context: FolderContext, files: FolderFileLoader) {
    this.#context = context;
    this.#files = files;
  }

  /** What follows the file's own stamp, if all is as it was when these members were read. */
  markOf(file: WalkedFile, members: readonly MemberEntry[]): string {
    return members.length === 0 ? "" : markOfEntries(members, this.#settingsOf(file));
  }

  /** Undefined for any other file, and for one that has a secret's name. `members` are those that it has had. */
  formatOf(file: WalkedFile, members: readonly MemberEntry[]): ContainerFormat | undefined {
    if (this.#files.converterOf(file)) return undefined;
    const { path, size } = file;
    const { folder, resolved } = this.#context;
    const name = nameOf(path);
    if (size === 0 || !mayBeContainer(name) || isBestUnopened(path, size) || maildirPathOf(path) !== null)
      return undefined;
    const [head, declared] = [headOf(onDisk(folder.absolute(path))), containerFormatOfName(name)];
    // A mailbox that cannot be opened just now keeps its messages.
    const format = head ? containerFormatOf(head, declared) : (declared ?? (members.length > 0 ? "mbox" : undefined));
    const isSecret = [path, folder.absolute(path)].some((one) => secretIn(one, new Uint8Array()) !== null);
    return resolved.options.secrets || !isSecret ? format : undefined;
  }

  /** Hands the members to the pipeline. The function gives the container's own visit, once they are stored. */
  async read(planned: Planned, format: ContainerFormat, budget: Budget): Promise<() => Promise<Partial<Visit>>> {
    const { found, url } = planned;
    const wasSettled = hasSettled(found);
    const { count, fault, stored } = await this.#importMembers(planned, format, budget).catch((error) => {
      if (!isSystemError(error)) throw error;
      return { count: 0, fault: miss("failed", "unreadable", `it cannot be read (${causeOf(error)})`), stored: null };
    });
    const rest = count > 0 && fault?.gone ? `; the ${counted(count, "file")} before that were read` : "";
    const own = wasSettled ? this.#files.stampOf(found) : fingerprintOf(found);
    const stamp = fault?.gone === false ? fingerprintOf(found) : own + membersMark(count, this.#settingsOf(found));
    return async () => {
      await stored;
      const outcome = await this.#files.containerPage(found, url, fault && { ...fault, detail: fault.detail + rest });
      return {
        outcome,
        file: { path: this.#context.folder.absolute(found.path), stamp, date: Math.floor(found.mtimeMs) },
      };
    };
  }

  /** For a file that is no container any more. Its members go when the refresh is accepted. */
  drop(members: readonly MemberEntry[]): Promise<void> {
    const { store, resolved } = this.#context;
    return store.members.markGone(
      resolved.source.id,
      members.map(({ url }) => url),
    );
  }

  async #importMembers(planned: Planned, format: ContainerFormat, budget: Budget): Promise<ImportedMembers> {
    const { found, url, old, members } = planned;
    const { folder, resolved } = this.#context;
    const { MemberImporter } = await import("../containers/member-import.ts");
    const path = folder.absolute(found.path);
    const rules = await found.rules.inside(found.path, path, []);
    const isExcluded = globTest(resolved.options.exclude);
    const fromTop = (member: string): string => `file:///${member.slice(folder.addresses.root.length)}`;
    const refusalOf = memberRefusal(found.path, rules, (member) => isExcluded(member) || isExcluded(fromTop(member)));
    const { extractOptions, optionsHash } = this.#files;
    const job = { url, depth: found.depth, path, date: Math.floor(found.mtimeMs), old: members, refusalOf };
    const importer = new MemberImporter({ ...this.#context, budget, extractOptions, optionsHash }, job);
    const handle = await open(onDisk(path), SAFE_READ_FLAGS);
    try {
      const bytes = await bytesInFile(handle);
      const mayResume = format === "mbox" && members.length > 0 && old?.stamp?.endsWith(this.markOf(found, members));
      const resume = mayResume
        ? await (await import("../containers/mailbox-resume.ts")).resumeOf(
            bytes,
            url,
            members,
            Number.parseInt(old?.stamp ?? "", 10),
          )
        : undefined;
      return await importer.run({ name: fileNameOf(url, {}), format, bytes }, resume);
    } finally {
      await handle.close();
    }
  }

  #settingsOf({ rules }: WalkedFile): string {
    const { exclude, maxBytes, secrets, convert } = this.#context.resolved.options;
    return contentHash(JSON.stringify([this.#files.optionsHash, exclude, maxBytes, secrets, convert, rules.signature]));
  }
}

/** It is asked of many files in turn, where waiting for a thread would cost more than the reading. */
function headOf(path: Buffer): Buffer | null {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, SAFE_READ_FLAGS);
    const head = Buffer.allocUnsafe(HEAD_BYTES);
    return head.subarray(0, readSync(descriptor, head));
  } catch {
    // Reading the file reports the cause.
    return null;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
