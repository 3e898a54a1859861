import { attribute, scanXml, type XmlAttributes, type XmlParts } from "./xml.ts";
import type { ZipArchive } from "./zip.ts";

/** The outline level that stands for body text. */
const BODY_LEVEL = 9;
const MAX_ANCESTORS = 20;

/** The properties of a paragraph or a paragraph style. */
export interface ParagraphFormat {
  /** The style that it inherits from. */
  style?: string;
  /** The heading level from 1, or 0 if it is explicitly body text. */
  level?: number;
  isTitle?: boolean;
  list?: string;
  /** From 0. */
  listLevel?: number;
}

/** Updates `format` if the element is a paragraph property. */
export function applyProperty(format: ParagraphFormat, name: string, attributes: XmlAttributes): void {
  const value = attribute(attributes, "val");
  if (name === "pStyle" || name === "basedOn") format.style = value;
  else if (name === "outlineLvl") format.level = levelOfOutline(Number(value));
  else if (name === "numId") format.list = value;
  else if (name === "ilvl") format.listLevel = Number.parseInt(value ?? "", 10) || 0;
}

/** Word counts outline levels from 0. */
export function levelOfOutline(outlineLevel: number): number {
  return outlineLevel < BODY_LEVEL ? outlineLevel + 1 : 0;
}

/** The built-in styles have English names in every language, while their ids are translated. */
export function formatOfName(name: string): ParagraphFormat {
  if (/^title$/i.test(name)) return { level: 1, isTitle: true };
  const level = /^heading(?: |_20_)?([1-9])$/i.exec(name)?.[1];
  return level ? { level: Number(level) } : {};
}

export class DocxStyles {
  readonly #formats = new Map<string | undefined, ParagraphFormat>();
  readonly #definitionOfList = new Map<string | undefined, string | undefined>();
  /** Keys are a definition's id and a level. */
  readonly #numbered = new Set<string>();
  readonly #raised = new Set<ParagraphFormat | undefined>();

  async readStyles(zip: XmlParts, part: string): Promise<void> {
    let format: ParagraphFormat = {};
    await scanXml(zip, part, {
      // In Word 2003's XML, the text is in the same part.
      skipped: new Set(["body", "hdr", "ftr", "footnotes", "endnotes", "comments"]),
      open: (name, attributes) => {
        if (name === "style") {
          format = {};
          this.#formats.set(attribute(attributes, "styleId") ?? "", format);
        } else if (name === "name") Object.assign(format, formatOfName(attribute(attributes, "val") ?? ""));
        else if (name === "vertAlign" && attribute(attributes, "val") === "superscript") this.#raised.add(format);
        else applyProperty(format, name, attributes);
      },
    });
  }

  async readNumbering(zip: ZipArchive, part: string): Promise<void> {
    let id: string | undefined;
    let level: string | undefined;
    await scanXml(zip, part, {
      skipped: new Set(["lvlOverride"]),
      open: (name, attributes) => {
        const value = attribute(attributes, "val");
        if (name === "abstractNum") id = attribute(attributes, "abstractNumId");
        else if (name === "num") id = attribute(attributes, "numId");
        else if (name === "lvl") level = attribute(attributes, "ilvl");
        else if (name === "abstractNumId") this.#definitionOfList.set(id, value);
        else if (name === "numFmt" && value !== "bullet" && value !== "none") this.#numbered.add(`${id} ${level}`);
      },
    });
  }

  /** Adds the properties that a paragraph inherits from its style and that style's ancestors. */
  resolve(own: ParagraphFormat): ParagraphFormat {
    let format = own;
    for (let i = 0, { style } = own; style !== undefined && i < MAX_ANCESTORS; i++) {
      const inherited = this.#formats.get(style) ?? formatOfName(style);
      // The subtitle style inherits from the title style, but is not a title.
      format = i > 0 && inherited.isTitle ? format : { ...inherited, ...format };
      style = inherited.style;
    }
    return format;
  }

  /** Whether a character style sets its text as a superscript. */
  isRaised(style: string): boolean {
    return this.#raised.has(this.#formats.get(style)) || /^(?:foot|end)noteReference$/i.test(style);
  }

  isNumbered({ list, listLevel = 0 }: ParagraphFormat): boolean {
    return this.#numbered.has(`${this.#definitionOfList.get(list)} ${listLevel}`);
  }
}
