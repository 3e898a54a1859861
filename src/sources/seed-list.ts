import { readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { Parser } from "htmlparser2";
import { ItsyError, messageOf } from "../base/errors.ts";
import { decode } from "../formats/decode.ts";
import { checkSeed, parseSeed, type Seed } from "./seeds.ts";

/** An outline that names no feed. It fails alone, since a feed reader wrote it and not a person. */
export interface BadOutline {
  name: string;
  error: string;
}

/** Reads sources from a file that has one on each line, or is OPML. Paths in it are relative to the file. */
export async function readSeedList(path: string, known: readonly string[]): Promise<(Seed | BadOutline)[]> {
  const bytes = await readFile(path).catch((error) => {
    throw new ItsyError("input", `cannot read the list of sources ${path} (${messageOf(error)}); check the path`);
  });
  const text = decode(bytes, undefined);
  const isOpml = text.trimStart().startsWith("<");
  const items = isOpml ? outlinesOf(text) : linesOf(text);
  if (items.length === 0)
    throw new ItsyError("input", `${path} lists no sources; put one URL on each line, or export OPML`);
  return items.map(({ where, source }) => {
    try {
      if (isOpml) return feedAt(source, dirname(path));
      // A URL would swallow the title or the second URL that follows it.
      if (/^https?:\/\/\S*(?:\s|[,;]https?:)/i.test(source))
        throw new Error("it has more than a URL; put one on each line, with # before a remark and %20 for a space");
      return checkSeed(parseSeed(source, dirname(path)), source, known);
    } catch (error) {
      if (isOpml) return { name: `${where} of ${path}`, error: messageOf(error) };
      throw new ItsyError("input", `${where} of ${path}: ${messageOf(error)}`);
    }
  });
}

/** A list that someone else made must not bring in one's own files. */
function feedAt(source: string, folder: string): Seed {
  const seed = parseSeed(source, folder);
  if (seed.kind !== "web") throw new Error("it is not a web address; mend it, or take it out");
  return seed;
}

interface Item {
  where: string;
  source: string;
}

function linesOf(text: string): Item[] {
  // A spreadsheet may quote its cells, and leave separators after them.
  const clean = (line: string): string =>
    line
      .replace(/(?:^|\s)#.*/s, "")
      .trim()
      .replace(/(?<![,;])[,;]+$/, "")
      .replace(/^"(.*)"$/, "$1");
  return text
    .split(/\r\n?|\n/)
    .map((line, i) => ({ where: `line ${i + 1}`, source: clean(line) }))
    .filter(({ source }) => source !== "");
}

function outlinesOf(xml: string): Item[] {
  const items: Item[] = [];
  const onopentag = (name: string, { xmlurl, htmlurl, url }: Record<string, string | undefined>): void => {
    const source = name === "outline" ? xmlurl || htmlurl || url : undefined;
    if (source)
      items.push({ where: `outline ${items.length + 1}`, source: source.replace(/^feed:(?:\/\/|(?=http))/i, "") });
  };
  new Parser({ onopentag }, { xmlMode: true, lowerCaseTags: true, lowerCaseAttributeNames: true }).end(xml);
  return items;
}
