// Who may read a file, by its mode bits and those of every folder above it. They are read from the disk and never stored.
import { lstatSync, type Stats } from "node:fs";
import { realpath } from "node:fs/promises";
import { dirname } from "node:path";
import { entryOf } from "../base/collections.ts";
import { type BytePath, causeOf, onDisk, toText } from "../sources/folder/paths.ts";
import { ownersOf } from "./file-owners.ts";
import type { PageFile } from "./page-files.ts";
import type { PageRule } from "./rule.ts";

const READ = 0o4;
const ENTER = 0o1;

/** What keeps some people from a file or a folder. */
export interface ModeRule {
  path: BytePath;
  /** The owner and the group, as principals. */
  user: string;
  group: string;
  allows: { user: boolean; group: boolean; others: boolean };
  note: string;
}

/** As the kernel decides: the owner's bits, or else the group's, or else the others'. */
export function modeAdmits({ user, group, allows }: ModeRule, principals: ReadonlySet<string>): boolean {
  if (principals.has(user)) return allows.user;
  if (principals.has(group)) return allows.group;
  // Where only a group is kept out, a visitor whose groups are unknown may be in it.
  return allows.others && (allows.group || [...principals].some((name) => name.startsWith("group:")));
}

export function describeMode({ path, user, group, allows, note }: ModeRule): PageRule {
  const readers = [...(allows.user ? [user] : []), ...(allows.group ? [group] : [])];
  const others = allows.others ? `, which admits all who are not ${allows.group ? user : group}` : "";
  return { kind: "file", name: toText(path) ?? path, readers, note: note + others };
}

/** Reads the modes of many files, and of each folder once. */
export class ModeScan {
  readonly #folders = new Map<BytePath, Promise<ModeRule[]>>();
  readonly #ways = new Map<BytePath, Promise<ModeRule[]>>();

  /** The outermost folder's first. A file that has gone, or has become a link, admits nobody. */
  async rulesOf({ path, linkedFrom }: PageFile): Promise<ModeRule[]> {
    const folders = await this.#rulesOfFolder(dirname(path));
    const above = linkedFrom ? [...new Set([...(await this.#rulesOnTheWay(linkedFrom)), ...folders])] : folders;
    const own = await ruleOf(path, READ);
    return own ? [...above, own] : above;
  }

  /** Of each folder that a path with links in it passes through. */
  #rulesOnTheWay(path: BytePath): Promise<ModeRule[]> {
    return entryOf(this.#ways, path, async () => {
      const above = dirname(path) === path ? [] : await this.#rulesOnTheWay(dirname(path));
      return [...above, ...(await this.#rulesOfFolder(await realpath(onDisk(path), "latin1").catch(() => path)))];
    });
  }

  #rulesOfFolder(path: BytePath): Promise<ModeRule[]> {
    return entryOf(this.#folders, path, async () => {
      const above = dirname(path) === path ? [] : await this.#rulesOfFolder(dirname(path));
      const own = await ruleOf(path, ENTER);
      return own ? [...above, own] : above;
    });
  }
}

/** Null if it keeps nobody out. */
async function ruleOf(path: BytePath, bit: number): Promise<ModeRule | null> {
  const shut = (note: string): ModeRule => {
    return { path, user: "", group: "", allows: { user: false, group: false, others: false }, note };
  };
  let stats: Stats;
  try {
    stats = lstatSync(onDisk(path));
  } catch (error) {
    return shut(`its permissions cannot be read: ${causeOf(error)}`);
  }
  if (bit === READ ? !stats.isFile() : !stats.isDirectory()) return shut("something else has taken its place");
  const [user, group, others] = [6, 3, 0].map((shift) => (stats.mode & (bit << shift)) !== 0);
  if (user && group && others) return null;
  const names = await ownersOf(path, stats);
  return { path, ...names, allows: { user, group, others }, note: `its mode is ${(stats.mode & 0o777).toString(8)}` };
}
