// A version's links are stored as varints: for each, the id of its target and its flags.
import { packVarints, unpackVarints } from "../base/bytes.ts";
import type { Links } from "../extract/links.ts";

export function encodeTargets({ urls, flags }: Links, idOf: (url: string) => number): Uint8Array {
  return packVarints(urls.flatMap((url, i) => [idOf(url), flags[i]]));
}

export function decodeTargets(bytes: Uint8Array): { targets: number[]; flags: number[] } {
  const values = unpackVarints(bytes);
  return { targets: values.filter((_, i) => i % 2 === 0), flags: values.filter((_, i) => i % 2 === 1) };
}
