import { constants } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { decodeBuffer } from "encoding-sniffer";
import ignore, { type Ignore } from "ignore";
import { codeOf } from "../../base/errors.ts";
import { type BytePath, childOf, onDisk } from "./paths.ts";

const OWN_FILE = ".itsyignore";
/** The later beats the earlier. */
export const IGNORE_FILES: readonly string[] = [".gitignore", OWN_FILE];

/** As git has it: letter case counts where the file system minds it. */
const OPTIONS = { ignoreCase: process.platform !== "linux", allowRelativePaths: true };

interface Layer {
  folder: BytePath;
  name: string;
  patterns: Ignore;
}

export interface Verdict {
  isIgnored: boolean;
  /** The ignore file that says so. */
  file: string;
  /** Whether it was written for itsy, and not for git. */
  isOwn: boolean;
}

/** The ignore files that hold in one folder. The nearest one that speaks of a path decides. */
export class IgnoreRules {
  readonly #nearestFirst: readonly Layer[];

  constructor(nearestFirst: readonly Layer[] = []) {
    this.#nearestFirst = nearestFirst;
  }

  /** The rules inside `folder`, which is at `absolute` and holds `names`. Rejects if an ignore file cannot be read. */
  async inside(folder: BytePath, absolute: BytePath, names: readonly BytePath[]): Promise<IgnoreRules> {
    const layers = this.#nearestFirst.map((layer) => readmitting(layer, folder));
    const flag = constants.O_RDONLY | constants.O_NONBLOCK;
    for (const name of IGNORE_FILES.filter((file) => names.includes(file))) {
      const bytes = await readFile(onDisk(join(absolute, name)), { flag }).catch((error) =>
        // It is a link that leads nowhere, or is being saved.
        codeOf(error) === "ENOENT" ? Buffer.alloc(0) : Promise.reject(error),
      );
      const text = decodeBuffer(bytes, { transportLayerEncodingLabel: "utf-8" });
      layers.unshift({ folder, name, patterns: ignore(OPTIONS).add(text.normalize().split(/\r\n?|\n/)) });
    }
    return new IgnoreRules(layers);
  }

  verdictOn(path: BytePath, isFolder: boolean): Verdict | null {
    for (const layer of this.#nearestFirst) {
      const { ignored, unignored } = layer.patterns.test(seenFrom(layer, path) + (isFolder ? "/" : ""));
      if (!ignored && !unignored) continue;
      const file = onDisk(childOf(layer.folder, layer.name)).toString();
      return { isIgnored: ignored, file, isOwn: layer.name === OWN_FILE };
    }
    return null;
  }
}

function seenFrom({ folder }: Layer, path: BytePath): string {
  return onDisk(folder === "" ? path : path.slice(folder.length + 1))
    .toString()
    .normalize();
}

/** A nearer file has let `folder` in. The library would still ignore all that is in it, for its parent's sake. */
function readmitting(layer: Layer, folder: BytePath): Layer {
  const path = seenFrom(layer, folder);
  if (!layer.patterns.ignores(`${path}/`)) return layer;
  const exception = `!/${path.replace(/[\\*?[\] ]/g, "\\$&")}/`;
  return { ...layer, patterns: ignore(OPTIONS).add(layer.patterns).add([exception]) };
}
