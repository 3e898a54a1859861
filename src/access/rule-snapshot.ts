import { lruCache } from "../base/cache.ts";
import { ScanCache } from "../base/scan-cache.ts";
import { admissionTest, type Visitor } from "../config/principals.ts";
import type { Provenance } from "../storage/access.ts";
import type { Store } from "../storage/store.ts";
import { describeMode, ModeScan, modeAdmits } from "./file-modes.ts";
import { recordReadersOf } from "./policy.ts";
import type { PageRule } from "./rule.ts";
import { type ModeTable, type RuleTable, readModeTable } from "./rule-tables.ts";
import { admittedClasses, pagesIn, type VisitorPages } from "./visitor-pages.ts";
import { shutFolders } from "./warnings.ts";

/** Up to this many files are all looked at for each search. */
const FEW_FILES = 300;
const REMEMBERED_VISITORS = 1000;

/** The rules of all pages as one scan found them, and the visitors' pages that follow from those. */
export class RuleSnapshot {
  readonly table: RuleTable;
  readonly #store: Store;
  readonly #warn: (message: string) => void;
  #modeScans: ScanCache<ModeTable>;
  #lastModes: ModeTable | null = null;
  /** By a visitor's names, and by the classes that admit them. */
  readonly #pages = lruCache<string, VisitorPages>(2 * REMEMBERED_VISITORS);

  constructor(store: Store, table: RuleTable, warn: (message: string) => void) {
    this.#warn = warn;
    this.table = table;
    this.#store = store;
    this.#modeScans = this.#newModeScans();
  }

  async pagesOf(visitor: Visitor): Promise<VisitorPages> {
    const modes = visitor.filePermissions ? await this.modes() : null;
    const remembered = (key: string, make: () => VisitorPages): VisitorPages => {
      const pages = this.#pages.get(key) ?? make();
      this.#pages.set(key, pages);
      return pages;
    };
    return remembered(`${modes !== null}\n${visitor.principals.join("\n")}`, () => {
      const admitted = admittedClasses(visitor, this.table, modes);
      return remembered(admitted, () => pagesIn(admitted, this.table, modes));
    });
  }

  /** Null if no page is a file. It is the same object for as long as no mode has changed. */
  async modes(): Promise<ModeTable | null> {
    if (this.table.files.length === 0) return null;
    const [old, modes] = [this.#lastModes, await this.#modeScans.get({})];
    if (old && (old === modes || areAlike(old, modes))) return old;
    for (const message of shutFolders(modes)) this.#warn(message);
    this.#pages.clear();
    this.#lastModes = modes;
    return modes;
  }

  /** Has the next visitor wait for a new look at all files. */
  forgetModes(): void {
    this.#modeScans = this.#newModeScans();
  }

  /** By the store and the disk as they are now. Each says whether it admits the visitor, if there is one. */
  async rulesOf(
    page: Provenance,
    filePermissions: boolean,
    principals?: readonly string[],
    scan = new ModeScan(),
  ): Promise<PageRule[]> {
    const ofRecords = recordReadersOf(page).map(
      (readers): PageRule => ({ kind: "record", name: page.url, readers: JSON.parse(readers), note: "" }),
    );
    const admits = principals && admissionTest(principals);
    const rules = [...this.table.policy.rulesOf(page), ...ofRecords].map((rule) =>
      admits ? { ...rule, admits: admits(rule.readers) } : rule,
    );
    const files = filePermissions ? this.table.policy.filesOf(page) : [];
    for (const file of new Map(files.map((file) => [`${file.path}\0${file.linkedFrom}`, file])).values())
      for (const mode of await scan.rulesOf(file))
        rules.push({ ...describeMode(mode), ...(principals && { admits: modeAdmits(mode, new Set(principals)) }) });
    return rules;
  }

  /** Whether the visitor may read these pages, by the store and the disk as they are now. */
  async admitsTo({ principals, filePermissions }: Visitor, urls: readonly string[]): Promise<boolean> {
    const scan = new ModeScan();
    for (const page of await this.#store.access.pagesAt(urls))
      if ((await this.rulesOf(page, filePermissions, principals, scan)).some(({ admits }) => !admits)) return false;
    return true;
  }

  #newModeScans(): ScanCache<ModeTable> {
    const { files } = this.table;
    return new ScanCache(
      () => readModeTable(files),
      () => files.length <= FEW_FILES,
    );
  }
}

function areAlike(a: ModeTable, b: ModeTable): boolean {
  return (
    JSON.stringify(a.classes) === JSON.stringify(b.classes) && a.classOf.every((index, i) => index === b.classOf[i])
  );
}
