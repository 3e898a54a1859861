import { BlockList } from "../../document/block-list.ts";
import { paragraphsOf } from "../../document/plain-text.ts";
import type { DocumentFile, Reading } from "../reading.ts";
import { decodeText } from "./decode.ts";
import { piecesOf } from "./pieces.ts";

/** A line over a rule, and perhaps under one, as reStructuredText and many a README have it. */
const UNDERLINED = /^(?:([=\-~^*#])\1{2,200}\n)?(.{1,200})\n(([=\-~^*#])\4{2,200}) *(?:\n|$)/;
/** Org and AsciiDoc count a heading's level in signs before it. */
const MARKED: Record<string, RegExp | undefined> = {
  org: /^(\*{1,9}) (.{1,200})(?:\n|$)/,
  adoc: /^(={1,6}) (.{1,200})(?:\n|$)/,
};

export function readProse(file: DocumentFile): Reading {
  const list = new BlockList();
  // A rule's level is the order in which its kind first appears.
  const rules: string[] = [];
  const takeHeading = (text: string): number => {
    const marked = MARKED[file.type]?.exec(text);
    if (marked) return list.add(marked[2], { level: marked[1].length }) ? marked[0].length : 0;
    const [whole, above = "", heading, rule] = UNDERLINED.exec(text) ?? [];
    if (!whole || rule.length < heading.trim().length - 2 || !/\p{L}/u.test(heading)) return 0;
    if (!rules.includes(above + rule[0])) rules.push(above + rule[0]);
    list.add(heading, { level: rules.indexOf(above + rule[0]) + 1 });
    return whole.length;
  };
  for (const paragraph of paragraphsOf(decodeText(file))) {
    let rest = paragraph.text;
    for (let length = takeHeading(rest); length > 0; length = takeHeading(rest)) rest = rest.slice(length);
    for (const text of piecesOf(rest)) if (text.trim() !== "") list.push({ kind: "text", text });
  }
  const { blocks } = list;
  // In these two formats the first heading is the title. In others it may be any heading.
  const hasTitle = file.type === "rst" || file.type === "adoc";
  return { blocks, title: hasTitle ? blocks.find(({ kind }) => kind === "heading")?.text : undefined };
}
