import { type FSWatcher, watch } from "node:fs";
import { basename, dirname } from "node:path";
import { codeOf } from "../../base/errors.ts";
import { IGNORE_FILES } from "./filter.ts";
import { Folder } from "./folder.ts";
import type { WalkScope } from "./folder-import.ts";
import { type BytePath, childOf, isAtOrUnder, onDisk } from "./paths.ts";

/** Past this many changed paths, looking at the whole folder is as quick. */
const MAX_PLACES = 5000;

interface WatcherSetup {
  seed: string;
  isOwnFile(path: BytePath): boolean;
  onChange(): void;
  /** The system allows no more folders to be watched. */
  onLimit(): void;
}

/**
 * Learns which paths in a folder have changed. It watches just the folders that a walk enters, so nothing that is
 * ignored costs a watch. An event only says where to look, and the next walk finds out what happened.
 */
export class FolderWatcher {
  readonly #setup: WatcherSetup;
  readonly #watches = new Map<BytePath, FSWatcher>();
  #changed = new Set<BytePath>([""]);
  #current: Folder | null;
  /** The folder in which files were last seen. */
  #trusted: string | undefined;

  constructor(setup: WatcherSetup) {
    this.#setup = setup;
    this.#current = this.#locate();
  }

  get hasChanges(): boolean {
    return this.#changed.size > 0;
  }

  markChanged(path: BytePath): void {
    if (this.#changed.add(path).size > MAX_PLACES) this.#changed = new Set([""]);
    this.#setup.onChange();
  }

  /** No event tells that the folder itself has come back, or has had a drive mounted on it. */
  poll(): void {
    const before = this.#current;
    this.#current = this.#locate();
    if (this.#current?.identity !== before?.identity) this.markChanged("");
  }

  /** To be called when a walk has found files. */
  trust(): void {
    this.#trusted = this.#current?.identity;
  }

  /** Hands the changes over to a walk. A watch follows its folder through a rename, so that walk sets them anew. */
  takeFocus(): WalkScope {
    this.poll();
    const folder = this.#current;
    const mayBeEmpty = folder !== null && folder.identity === this.#trusted;
    const places = mayBeEmpty ? this.#changed : new Set([""]);
    this.#changed = new Set();
    this.#unwatch(places);
    if (folder?.soleName) this.#watchFile("", folder.realPath);
    return {
      places,
      mayBeEmpty,
      onFolder: (walked, path) => this.#watchFolder(walked, path),
      onLinkedFile: (path, target) => this.#watchFile(path, target),
    };
  }

  close(): void {
    this.#unwatch(new Set([""]));
  }

  /** An editor saves a file by putting another in its place, which only a watch on its folder reports. */
  #watchFile(path: BytePath, absolute: BytePath): void {
    this.#watch(path, dirname(absolute), (changed) => (changed === basename(absolute) ? path : null));
  }

  #watchFolder(folder: Folder, path: BytePath): void {
    this.#watch(path, folder.absolute(path), (name) => {
      if (IGNORE_FILES.includes(name)) return path;
      return this.#setup.isOwnFile(folder.absolute(childOf(path, name))) ? null : childOf(path, name);
    });
  }

  #watch(path: BytePath, absolute: BytePath, placeOf: (name: BytePath) => BytePath | null): void {
    const onEvent = (_: string, name: BytePath | null): void => {
      // What happens to the folder itself comes with its own name.
      const place = name === null || (path === "" && name === basename(absolute)) ? path : placeOf(name);
      if (place !== null) this.markChanged(place);
    };
    try {
      const watcher = watch(onDisk(absolute), { encoding: "latin1" }, onEvent);
      watcher.on("error", () => this.markChanged(path));
      this.#watches.get(path)?.close();
      this.#watches.set(path, watcher);
    } catch (error) {
      // The walk reports a folder that has gone or is forbidden.
      if (codeOf(error) === "ENOSPC" || codeOf(error) === "EMFILE") this.#setup.onLimit();
    }
  }

  #unwatch(places: ReadonlySet<BytePath>): void {
    for (const [path, watcher] of this.#watches) {
      if (!isAtOrUnder(path, places)) continue;
      watcher.close();
      this.#watches.delete(path);
    }
  }

  #locate(): Folder | null {
    try {
      return new Folder(this.#setup.seed, undefined);
    } catch {
      return null;
    }
  }
}
