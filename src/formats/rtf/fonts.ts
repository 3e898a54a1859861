import { codePageOfCharset, decodeCodePage, isDoubleByte, WESTERN } from "../office/code-pages.ts";

/** Windows 95 had a font for each code page, such as `Arial Cyr`, and its programs state no character set. */
const CODE_PAGES_OF_SUFFIXES: Record<string, number> = { ce: 1250, cyr: 1251, greek: 1253, tur: 1254, baltic: 1257 };

/** The fonts that are selected at one place in the text. */
export interface FontChoice {
  font?: number;
  /** The font that is associated with `\dbch` text. */
  doubleByteFont?: number;
  isDoubleByteRun?: boolean;
}

/** A document's font table, which says what code page its bytes are in. */
export class RtfFonts {
  documentCodePage = WESTERN;
  defaultFont: number | undefined;
  readonly #codePages = new Map<number | undefined, number | undefined>();
  #defined: number | undefined;

  /** Takes a control word of the font table. */
  define(word: string, parameter = 0): void {
    if (word === "f") this.#defined = parameter;
    else if (word === "fcharset") this.#codePages.set(this.#defined, codePageOfCharset(parameter));
    else if (word === "cpg") this.#codePages.set(this.#defined, parameter);
  }

  name(name: string): void {
    const suffix = / (ce|cyr|greek|tur|baltic);?$/i.exec(name)?.[1].toLowerCase();
    if (suffix) this.#codePages.set(this.#defined, CODE_PAGES_OF_SUFFIXES[suffix]);
  }

  decode(bytes: string, { font = this.defaultFont, doubleByteFont, isDoubleByteRun }: FontChoice): string {
    if (!/[\x80-\xff]/.test(bytes)) return bytes;
    const own = this.#codePages.get(font) ?? this.documentCodePage;
    const candidates = isDoubleByteRun ? [own, this.#codePages.get(doubleByteFont), this.documentCodePage] : [];
    return decodeCodePage(Buffer.from(bytes, "latin1"), candidates.find(isDoubleByte) ?? own);
  }
}
