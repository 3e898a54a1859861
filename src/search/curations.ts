// The synonyms, pins and boosts of an owner, one by one, as the admin lists and stores them.
import type { SearchSettings } from "./types.ts";

export type Curation =
  | { kind: "synonym"; words: string[] }
  | { kind: "pin"; query: string; url: string }
  | { kind: "boost"; glob: string; factor: number };

export function curationsIn({ synonyms = [], pins = {}, boost = {} }: SearchSettings): Curation[] {
  return [
    ...synonyms.map((words): Curation => ({ kind: "synonym", words })),
    ...Object.entries(pins).map(([query, url]): Curation => ({ kind: "pin", query, url })),
    ...Object.entries(boost).map(([glob, factor]): Curation => ({ kind: "boost", glob, factor })),
  ];
}

/** While both inputs stay the same objects, so does the result, and what a search derives from it can be kept. */
const lastMerges = new WeakMap<readonly Curation[], { settings?: SearchSettings; merged: Required<SearchSettings> }>();

/** Where one of `curations` pins the same words as `settings`, or boosts the same glob, it wins. */
export function withCurations(
  settings: SearchSettings | undefined,
  curations: readonly Curation[],
): Required<SearchSettings> {
  const last = lastMerges.get(curations);
  if (last && last.settings === settings) return last.merged;
  const merged = merge(settings ?? {}, curations);
  lastMerges.set(curations, { settings, merged });
  return merged;
}

function merge(settings: SearchSettings, curations: readonly Curation[]): Required<SearchSettings> {
  const synonyms = curations.flatMap((one) => (one.kind === "synonym" ? [one.words] : []));
  const pins = Object.fromEntries(curations.flatMap((one) => (one.kind === "pin" ? [[one.query, one.url]] : [])));
  const boost = Object.fromEntries(curations.flatMap((one) => (one.kind === "boost" ? [[one.glob, one.factor]] : [])));
  return {
    synonyms: [...(settings.synonyms ?? []), ...synonyms],
    // A search takes the first pin that fits, so these must come first as well as win.
    pins: { ...pins, ...settings.pins, ...pins },
    boost: { ...settings.boost, ...boost },
  };
}
