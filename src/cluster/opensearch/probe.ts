import { type Facts, INDEX_BODY, toColumn } from "./mapping.ts";

type Fields = typeof INDEX_BODY.mappings.properties;

/** No word is written so, and no search finds it. */
const TERM = "\u0001";
/** No page has the id 0, so it is never shown as a hit. */
const FACTS: Facts = [0, "", null, 0, 0, ""];

const fields: Record<keyof Fields, unknown> = {
  impacts: { [TERM]: 1.5 },
  text: TERM,
  title: TERM,
  parts: TERM,
  terms: [TERM],
  url: TERM,
  address: TERM,
  path: TERM,
  site: TERM,
  type: TERM,
  language: TERM,
  sources: [0],
  date: Date.UTC(2100, 0),
  prior: 0.5,
  facts: toColumn(JSON.stringify(FACTS)),
  words: Object.fromEntries(
    Object.keys(INDEX_BODY.mappings.properties.words.properties).map((shelf) => [shelf, toColumn("\n")]),
  ),
};

/** A small document with every field. An index that refuses it is at fault itself. */
export const PROBE_DOCUMENT = JSON.stringify(fields);
