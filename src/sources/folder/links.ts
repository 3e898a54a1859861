import { statSync } from "node:fs";
import { RecentMap } from "../../base/collections.ts";
import { unescapedBytes } from "./addresses.ts";
import type { Folder } from "./folder.ts";
import { type BytePath, childOf, onDisk } from "./paths.ts";

/** What web servers and code hosts answer with for a folder, and for a name that lacks its extension. */
const FOLDER_PAGES = ["index.html", "index.htm", "README.md", "readme.md", "index.md"];
const IMPLIED_EXTENSIONS = [".html", ".md"];
const REMEMBERED_TARGETS = 50_000;

/** Leads a link to the file that it means, as a web server would. */
export class LinkResolver {
  readonly #folder: Folder;
  readonly #targets = new RecentMap<string, string>(REMEMBERED_TARGETS);

  constructor(folder: Folder) {
    this.#folder = folder;
  }

  resolve(url: string): string {
    let target = this.#targets.get(url);
    if (target === undefined) {
      target = this.#find(url) ?? url;
      this.#targets.set(url, target);
    }
    return target;
  }

  #find(url: string): string | undefined {
    const { addresses, soleName } = this.#folder;
    if (soleName !== null) return undefined;
    // In a site's own files, `/about.html` starts at the top of the site and not of the disk.
    const fromTop = !addresses.isPublic && url.startsWith("file:///") ? unescapedBytes(url.slice(8)) : null;
    const spelt = addresses.pathOf(url) ?? fromTop;
    // An escaped slash can hide a step out of the folder.
    if (spelt === null || /(?:^|[/\\])\.\.(?:[/\\]|$)/.test(spelt)) return undefined;
    const path = spelt.replace(/\/$/, "");
    const found = [
      path,
      ...FOLDER_PAGES.map((name) => childOf(path, name)),
      ...IMPLIED_EXTENSIONS.map((extension) => path + extension),
    ].find((candidate) => this.#isFile(candidate));
    return found === undefined ? undefined : addresses.urlOf(found);
  }

  #isFile(path: BytePath): boolean {
    try {
      return statSync(onDisk(this.#folder.absolute(path)), { throwIfNoEntry: false })?.isFile() ?? false;
    } catch {
      return false;
    }
  }
}
