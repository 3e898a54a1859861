// What makes a paragraph of a Word file a heading or an item: its style ([MS-DOC] 2.9.271) and its list (2.9.201).
import { levelOfOutline } from "../office/docx-styles.ts";
import type { WordParagraph } from "../office/word-paragraphs.ts";
import { unlessDamaged } from "./bounds.ts";
import type { DocFile } from "./doc-file.ts";
import { type Modifiers, readModifiers } from "./doc-modifiers.ts";

/** The built-in styles have the same ids in every language. Those from 1 to 9 are the headings. */
const STYLE_ID = { lastHeading: 9, title: 62 };
const PARAGRAPH_STYLE = 1;
const MAX_ANCESTORS = 20;
const LIST = { length: 28, flags: 26, hasOneLevel: 0x1, levels: 9 };
const LEVEL = { length: 28, numberFormat: 4, modifierLengths: 24 };
const LIST_USE_BYTES = 16;
/** A bullet, and no mark at all. */
const UNNUMBERED_FORMATS = [0x17, 0xff];

interface Style {
  id: number;
  parent: number;
  modifiers: Modifiers;
}

export class DocStyles {
  readonly #styles: (Style | undefined)[];
  /** For each list from 1, whether each of its levels is numbered. */
  readonly #lists: (boolean[] | undefined)[];

  constructor(file: DocFile) {
    this.#styles = unlessDamaged(() => readStyles(file)) ?? [];
    this.#lists = unlessDamaged(() => readLists(file)) ?? [];
  }

  roleOf(own: Modifiers): Omit<WordParagraph, "text" | "tableDepth"> {
    const ownStyle = this.#styles[own.style ?? 0];
    if (ownStyle?.id === STYLE_ID.title) return { level: 1, isTitle: true };
    let modifiers = own;
    for (let i = 0, style = ownStyle; style && i < MAX_ANCESTORS; i++, style = this.#styles[style.parent])
      modifiers = { ...style.modifiers, ...modifiers };
    const { outlineLevel, list = 0, listLevel = 0 } = modifiers;
    const levels = this.#lists[list - 1];
    return {
      level: outlineLevel === undefined ? 0 : levelOfOutline(outlineLevel),
      isListItem: levels !== undefined,
      isNumbered: levels?.[listLevel],
      listLevel,
    };
  }
}

function readStyles(file: DocFile): (Style | undefined)[] {
  const sheet = file.part("styles");
  const [count, fixedBytes] = [sheet.readUInt16LE(2), sheet.readUInt16LE(4)];
  let at = 2 + sheet.readUInt16LE(0);
  return Array.from({ length: count }, () => {
    const style = sheet.subarray(at + 2, at + 2 + sheet.readUInt16LE(at));
    at += 2 + style.length;
    return style.length === 0 ? undefined : unlessDamaged(() => readStyle(style, fixedBytes, file));
  });
}

/** A style has some fixed fields, its name, and then the modifiers of its paragraphs after a length and an index. */
function readStyle(style: Buffer, fixedBytes: number, file: DocFile): Style {
  const id = style.readUInt16LE(0) & 0xfff;
  const modifiers: Modifiers = {};
  if (!file.isWord6 && (style[2] & 0xf) === PARAGRAPH_STYLE) {
    const at = fixedBytes + 2 * (style.readUInt16LE(fixedBytes) + 2);
    Object.assign(modifiers, readModifiers(style.subarray(at + 4, at + 2 + style.readUInt16LE(at)), file));
  }
  if (id >= 1 && id <= STYLE_ID.lastHeading) modifiers.outlineLevel = id - 1;
  return { id, parent: style.readUInt16LE(2) >> 4, modifiers };
}

function readLists(file: DocFile): (boolean[] | undefined)[] {
  // The levels of all lists follow the part itself.
  const lists = file.part("lists", true);
  const levelsById = new Map<number, boolean[]>();
  const end = 2 + lists.readUInt16LE(0) * LIST.length;
  for (let list = 2, level = end; list < end; list += LIST.length) {
    const count = lists[list + LIST.flags] & LIST.hasOneLevel ? 1 : LIST.levels;
    const levels = Array.from({ length: count }, () => {
      const format = lists[level + LEVEL.numberFormat];
      const lengths = level + LEVEL.modifierLengths;
      const template = level + LEVEL.length + lists.readUInt8(lengths) + lists.readUInt8(lengths + 1);
      level = template + 2 + 2 * lists.readUInt16LE(template);
      return !UNNUMBERED_FORMATS.includes(format);
    });
    levelsById.set(lists.readUInt32LE(list), levels);
  }
  const uses = file.part("listUses");
  const count = Math.min(uses.readUInt32LE(0), Math.floor(uses.length / LIST_USE_BYTES));
  return Array.from({ length: count }, (_, i) => levelsById.get(uses.readUInt32LE(4 + i * LIST_USE_BYTES)));
}
