// Authoring programs fill in a document's properties with defaults, so these cannot be trusted as they are.

import type { Block } from "../document/document.ts";
import { detectLanguage, languageTag } from "../document/language.ts";
import { packBlocks } from "../document/packed-blocks.ts";
import { asTitle } from "../document/plain-text.ts";

const JUNK_TITLES = [
  /^(?:untitled|unknown|none|no title|title|sans titre|unbenannt|sin título|\(?anonymous\)?|\(?unspecified\)?)(?: document)?[\s\d-]*$/i,
  /^(?:(?:word |new )?do[ck]ument|(?:powerpoint[ -])?pr[eéä]sentation(?: powerpoint)?|slide|folie|book|sheet|layout|print)\s*\d*$/i,
  /^microsoft (?:office )?(?:word|powerpoint|excel) - /i,
  /\.(?:docx?|pptx?|xlsx?|od[tsp]|rtf|txt|pdf|e?ps|dvi|tex|indd|qx[dp]|pmd|fm|cdr|ai|fig|tmp|tiff?|jpe?g|png)$/i,
  /^(?:[a-z]:\\|\\\\|file:|\/\S+\/)/i,
  /^\P{L}*$|^[\da-f-]{24,}$|\ufffd/iu,
];

/** The title, or "" if it is a program's default or the name of the file that this one was made from. */
export function titleFromMetadata(raw: string | undefined): string {
  const title = asTitle(raw ?? "");
  return JUNK_TITLES.some((pattern) => pattern.test(title)) ? "" : title;
}

/** Programs declare English by default, so that claim is checked against the text. */
export async function languageFromMetadata(raw: string | undefined, blocks: Block[]): Promise<string> {
  const tag = languageTag(raw);
  if (!/^en\b/.test(tag)) return tag;
  return detectLanguage(packBlocks(blocks, { title: "", description: "", language: "" }).languageSample, tag);
}
