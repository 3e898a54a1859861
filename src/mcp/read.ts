import { ItsyError } from "../base/errors.ts";
import { counted } from "../base/numbers.ts";
import type { Engine } from "../engine/engine.ts";
import { MAX_HEADING_LEVEL } from "../extract/document.ts";
import { shorten } from "../extract/plain-text.ts";
import { type Part, partsOf } from "./parts.ts";
import { sectionAt } from "./section.ts";

const MAX_CONTENTS_LINES = 40;
const MAX_CONTENTS_LINE_LENGTH = 160;

/** One part of a page, or of the section that the URL's fragment names, under a few lines that say what it is. */
export async function read(engine: Engine, url: string, number: number): Promise<string> {
  const { page, blocks } = await engine.read(url).catch((error) => {
    throw error instanceof ItsyError && error.code === "not-found"
      ? new ItsyError("not-found", "that URL is not in the index; give one that search has returned")
      : error;
  });
  // A record's key may have a fragment of its own.
  const fragment = page.url.includes("#") ? "" : url.trim().replace(/^[^#]*#?/, "");
  const section = fragment === "" ? [] : sectionAt(blocks, fragment);
  const isSection = section.length > 0;
  const parts = partsOf(isSection ? section : blocks);
  const count = Math.max(1, parts.length);
  if (number > count)
    throw new ItsyError("usage", `there is no part ${number}, as that text has ${counted(count, "part")}`);
  const head = [
    `Title: ${page.title || page.url}`,
    `URL: ${page.url}${isSection ? `#${fragment}` : ""}`,
    isSection && "This is one section. For the whole page, read its URL without the fragment.",
    fragment !== "" && !isSection && "The page has no section of that name, so this is the whole page.",
    count > 1 && `Part ${number} of ${count}.${number < count ? ` To go on, read it with part ${number + 1}.` : ""}`,
    ...(count > 1 && number === 1 ? contentsOf(parts) : []),
  ];
  return `${head.filter(Boolean).join("\n")}\n\n---\n\n${parts[number - 1]?.markdown ?? ""}`;
}

/** The headings of the later parts, down to the deepest level that leaves the list short. */
function contentsOf(parts: readonly Part[]): string[] {
  let entries = parts.flatMap(({ headings }, i) =>
    i === 0 ? [] : headings.map((heading) => ({ ...heading, part: i + 1 })),
  );
  if (entries.some(({ anchor }) => anchor)) entries = entries.filter(({ anchor }) => anchor);
  for (let deepest = MAX_HEADING_LEVEL - 1; entries.length > MAX_CONTENTS_LINES && deepest > 0; deepest--) {
    const fewer = entries.filter(({ level = 1 }) => level <= deepest);
    if (fewer.length > 0) entries = fewer;
  }
  const step = Math.ceil(entries.length / MAX_CONTENTS_LINES);
  return entries
    .filter((_, i) => i % step === 0)
    .map(
      ({ text, anchor, part }) =>
        `- Part ${part}: ${shorten(text, MAX_CONTENTS_LINE_LENGTH)}${anchor ? ` (#${anchor})` : ""}`,
    );
}
