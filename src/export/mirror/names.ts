// File names that are safe on Linux, macOS and Windows alike.
import { createHash } from "node:crypto";
import { entryOf } from "../../base/collections.ts";
import { hostOf, pathOf, unescaped } from "../../url/parts.ts";

/** File systems allow 255, and a name may yet get a suffix. */
const MAX_NAME_BYTES = 100;
const MAX_QUERY_BYTES = 40;
/** Windows allows 260 characters, with the folder that the mirror is in. */
const MAX_PATH_LENGTH = 180;
const SHORT_NAME_BYTES = 40;
const UNSAFE = /[<>:"/\\|?*\p{Cc}\p{Cf}\p{Cs}\p{Cn}\p{Zl}\p{Zp}]/gu;
const DEVICE = /^(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?:\.|$)/i;

export interface Wanted {
  url: string;
  /** A browser tells a file's type by its name, which must end in one of these. The first is added if it does not. */
  extensions: readonly string[];
}

/** A path within the mirror for each URL, with `/` between its names. No two differ only in letter case or accents' form. */
export function nameFiles(wanted: readonly Wanted[]): Map<string, string> {
  const spellings = new Map<string, string>();
  const places = wanted.map((item) => {
    const place = placeOf(item);
    // Folders that one system would take for the same are the same on all.
    const folder = place.folders.reduce((parent, name) =>
      entryOf(spellings, folded(`${parent}/${name}`), () => `${parent}/${name}`),
    );
    return { ...place, folder };
  });
  const taken = new Set(spellings.keys());
  return new Map(
    places.map(({ folder, stem, extension }, i) => {
      let path = `${folder}/${stem}${extension}`;
      for (let attempt = 0; taken.has(folded(path)); attempt++)
        path = `${folder}/${stem}-${tagOf(`${attempt} ${wanted[i].url}`)}${extension}`;
      taken.add(folded(path));
      return [wanted[i].url, path];
    }),
  );
}

function placeOf({ url, extensions }: Wanted): { folders: string[]; stem: string; extension: string } {
  const names = pathOf(url).split("/").slice(1).map(unescaped);
  const name = names.pop() || "index";
  const own = /(?<=.)\.[a-z\d]{1,10}$/is.exec(name)?.[0] ?? "";
  const isApt = extensions.length === 0 || extensions.includes(own.slice(1).toLowerCase());
  const extension = isApt ? own : `.${extensions[0]}`;
  const query = url.includes("?") ? `@${cut(unescaped(url.slice(url.indexOf("?") + 1)), MAX_QUERY_BYTES)}` : "";
  const stem = safeName((isApt ? name.slice(0, name.length - own.length) : name) + query, MAX_NAME_BYTES);
  const folders = [hostOf(url).toLowerCase(), ...names].map((folder) => safeName(folder, MAX_NAME_BYTES));
  if ([...folders, stem + extension].join("/").length <= MAX_PATH_LENGTH) return { folders, stem, extension };
  return { folders: [folders[0], "_long"], stem: `${safeName(stem, SHORT_NAME_BYTES)}-${tagOf(url)}`, extension };
}

/** A dot in front would hide it, or make it a file that a server or git obeys. Windows drops dots and spaces at the end. */
function safeName(text: string, maxBytes: number): string {
  const name = cut(text.normalize().replace(UNSAFE, "_"), maxBytes - 1).replace(/^[. ]|[. ]$/g, "_");
  return name === "" || DEVICE.test(name) ? `_${name}` : name;
}

function cut(text: string, maxBytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(maxBytes)).read);
}

function folded(path: string): string {
  return path.toLowerCase().toUpperCase().normalize();
}

function tagOf(text: string): string {
  return createHash("sha1").update(text).digest("hex").slice(0, 8);
}
