// Which of a source's `convert` commands reads a file.

import type { GivenOptions } from "../config/defaults.ts";
import { contentHash } from "../document/content-hash.ts";
import type { Converter } from "../formats/converter.ts";
import { extensionOfName } from "../formats/file-types.ts";

export function converterOf({ convert, convertFolder }: GivenOptions, name: string): Converter | undefined {
  if (!convert) return undefined;
  const type = extensionOfName(name);
  return Object.hasOwn(convert, type) ? { type, command: convert[type], folder: convertFolder } : undefined;
}

/** Makes a file's options hash depend on its command, so that a new command reads those files again, and no others. */
export function withConverter(optionsHash: string, converter: Converter | undefined): string {
  return converter ? `${contentHash(converter.command)}-${optionsHash}` : optionsHash;
}
