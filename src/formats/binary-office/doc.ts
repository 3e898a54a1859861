// Word 6 to 2003.
import { BlockListBuilder } from "../block-list.ts";
import { describedBy } from "../office/properties.ts";
import { addStory, type WordParagraph } from "../office/word-paragraphs.ts";
import type { ReaderResult } from "../readers.ts";
import { unlessDamaged } from "./bounds.ts";
import type { CompoundFile } from "./compound-file.ts";
import { DocFile } from "./doc-file.ts";
import { DocParagraphReader } from "./doc-paragraphs.ts";
import { descendantsOf, labelsOf, recordAt, SHAPE } from "./office-art.ts";
import { readSummary } from "./summary.ts";

export function readDoc(compound: CompoundFile): Promise<ReaderResult> {
  const file = new DocFile(compound);
  const summary = readSummary(compound);
  const reader = new DocParagraphReader(file, summary.codePage);
  const list = new BlockListBuilder();
  const [body, ...others] = file.stories;
  const title = addStory(list, reader.paragraphsOf(body));
  for (const story of others) {
    const paragraphs = reader.paragraphsOf(story);
    if (story.name === "headers" || story.name === "headerBoxes") addStory(list, withoutRepeats(paragraphs));
    else if (story.name !== "macros") addStory(list, paragraphs);
  }
  for (const label of unlessDamaged(() => labelsOfDrawings(file.part("drawings"))) ?? []) list.add(label);
  return describedBy(summary, list.blocks, title);
}

/** Each section repeats its headers and footers. */
function* withoutRepeats(paragraphs: Iterable<WordParagraph>): Generator<WordParagraph> {
  const seen = new Set<string>();
  for (const paragraph of paragraphs) {
    yield seen.has(paragraph.text) ? { ...paragraph, text: "" } : paragraph;
    seen.add(paragraph.text);
  }
}

/** After the shared settings comes each drawing, behind a byte that says whether it is the body's or the headers'. */
function labelsOfDrawings(part: Buffer): Set<string> {
  const labels = new Set<string>();
  for (let at = recordAt(part, 0).end + 1; at < part.length; at = recordAt(part, at).end + 1)
    for (const shape of descendantsOf(recordAt(part, at).data, ({ type }) => type === SHAPE))
      for (const label of labelsOf(shape.data)) labels.add(label);
  return labels;
}
