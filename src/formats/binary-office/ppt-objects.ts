// Finds the current version of each slide ([MS-PPT] 2.1.2). A fast save appends what has changed, and a directory of it.
import { UnreadableDocumentError } from "../../document/document.ts";
import { damaged, encrypted } from "../office/zip.ts";
import { unlessDamaged } from "./bounds.ts";
import type { CompoundFile } from "./compound-file.ts";
import { recordAt, recordsIn } from "./office-art.ts";

const RECORD = { document: 0x3e8, edit: 0xff5, directory: 0x1772 };
const CURRENT_USER = { token: 12, lastEdit: 16 };
const ENCRYPTED_TOKEN = 0xf3d1c4df;
const EDIT = { previous: 8, directory: 12, document: 16, encryption: 28 };
/** A directory's entry has the first of some consecutive ids in its low bits, and their count in the rest. */
const ID_BITS = 20;

export class PersistedObjects {
  readonly document: Buffer;
  readonly #stream: Buffer;
  readonly #offsets = new Map<number, number>();

  constructor(file: CompoundFile) {
    if (file.has("Header"))
      throw new UnreadableDocumentError("unreadable", "it is from PowerPoint 95; save it in a later format");
    const user = file.stream("Current User");
    if (user.readUInt32LE(CURRENT_USER.token) === ENCRYPTED_TOKEN) throw encrypted();
    this.#stream = file.stream("PowerPoint Document");
    let documentId: number | undefined;
    const edits = new Set([user.readUInt32LE(CURRENT_USER.lastEdit)]);
    for (const offset of edits) {
      const edit = this.#recordAt(offset, RECORD.edit);
      if (!edit) throw damaged("its list of edits is broken");
      if (edit.length > EDIT.encryption) throw encrypted();
      documentId ??= edit.readUInt32LE(EDIT.document);
      this.#addDirectory(this.#recordAt(edit.readUInt32LE(EDIT.directory), RECORD.directory));
      if (edit.readUInt32LE(EDIT.previous) > 0) edits.add(edit.readUInt32LE(EDIT.previous));
    }
    // Some programs break the chain of edits. The directories that it misses still have the unchanged slides.
    const directories = [...recordsIn(this.#stream)].filter(({ type }) => type === RECORD.directory);
    for (const { data } of directories.reverse()) unlessDamaged(() => this.#addDirectory(data));
    const document = this.take(documentId ?? 0, RECORD.document);
    if (!document) throw damaged("its list of slides is missing");
    this.document = document;
  }

  /** Gives each object once, so that a file cannot multiply its text by listing a slide many times. */
  take(id: number, type: number): Buffer | undefined {
    const offset = this.#offsets.get(id);
    this.#offsets.delete(id);
    return offset === undefined ? undefined : this.#recordAt(offset, type);
  }

  #recordAt(offset: number, type: number): Buffer | undefined {
    const record = offset + 8 <= this.#stream.length ? recordAt(this.#stream, offset) : undefined;
    return record?.type === type ? record.data : undefined;
  }

  /** The latest directory is added first, and an earlier one does not overrule it. */
  #addDirectory(directory: Buffer | undefined): void {
    if (!directory) throw damaged("its list of edits is broken");
    for (let at = 0; at < directory.length; at += 4) {
      const entry = directory.readUInt32LE(at);
      const first = entry % 2 ** ID_BITS;
      for (let id = first; id < first + (entry >>> ID_BITS); id++) {
        at += 4;
        if (!this.#offsets.has(id)) this.#offsets.set(id, directory.readUInt32LE(at));
      }
    }
  }
}
