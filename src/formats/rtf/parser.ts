// Follows RTF's groups and control words, and collects the paragraphs of each story.
import { UnreadableDocumentError } from "../../document/document.ts";
import { checkSize } from "../limits.ts";
import { formatOfName, levelOfOutline, type ParagraphFormat } from "../office/docx-styles.ts";
import { textOfInstruction, type WordParagraph } from "../office/word-paragraphs.ts";
import { asSuperscript } from "../superscripts.ts";
import { type FontChoice, RtfFonts } from "./fonts.ts";
import type { RtfHandler } from "./tokens.ts";
import { CHARACTERS, CODE_PAGES, DESTINATIONS, type Destination, TRANSPARENT } from "./words.ts";

const MAX_DEPTH = 10_000;
const DATE_UNITS = ["yr", "mo", "dy", "hr", "min"];

interface Story {
  paragraphs: WordParagraph[];
  /** The text of the paragraph that has not ended yet. */
  text: string;
  /** That paragraph's bullet or number. */
  label: string;
}

/** What a group inherits, and what its end restores. */
interface Group extends FontChoice {
  destination: Destination;
  /** The destination around the nearest container, to which `\ud` goes back. */
  outer: Destination;
  story: Story;
  /** The text and the date of a destination that is no story. */
  value: { text: string; date: number[] };
  /** How many characters follow each `\u` for programs that know no Unicode. */
  fallbackLength: number;
  isHidden?: boolean;
  isDeleted?: boolean;
  isRaised?: boolean;
  style: number;
  level?: number;
  listLevel?: number;
  tableDepth: number;
}

export class RtfParser implements RtfHandler {
  /** The body comes first. */
  readonly stories: Story[] = [];
  /** Those of the `\info` group, by their control words. */
  readonly properties = new Map<string, Group["value"]>();
  readonly #fonts = new RtfFonts();
  readonly #styles = new Map<number, ParagraphFormat>();
  readonly #outerGroups: Group[] = [];
  #group: Group = {
    destination: "story",
    outer: "story",
    story: this.#newStory(),
    value: { text: "", date: [] },
    fallbackLength: 1,
    style: 0,
    tableDepth: 0,
  };
  /** Bytes wait for the next control word, since a character may be split between an escape and plain text. */
  #bytes = "";
  #fallbackLeft = 0;
  #isOptional = false;
  #paragraphCount = 0;

  /** Whether some group has not been closed. */
  get isCutShort(): boolean {
    return this.#outerGroups.length > 0;
  }

  openGroup(): void {
    this.#endRun();
    if (this.#outerGroups.push(this.#group) > MAX_DEPTH)
      throw new UnreadableDocumentError("too-large", `it nests deeper than ${MAX_DEPTH} groups`);
    this.#group = { ...this.#group };
  }

  closeGroup(): boolean {
    this.#endRun();
    const closed = this.#group;
    const outer = this.#outerGroups.pop() ?? closed;
    if (closed.story !== outer.story || !this.isCutShort) this.#endParagraph();
    this.#group = outer;
    if (closed.destination === "instruction" && closed.value !== outer.value)
      this.#write(textOfInstruction(closed.value.text));
    return this.isCutShort;
  }

  /** Keeps the last words of a file that breaks off. */
  finish(): void {
    while (this.isCutShort) this.closeGroup();
  }

  bytes(bytes: string): void {
    if (this.#group.destination === "skipped") return;
    this.#bytes += bytes.slice(this.#fallbackLeft);
    this.#fallbackLeft = Math.max(0, this.#fallbackLeft - bytes.length);
  }

  word(name: string, parameter: number | undefined): void {
    const group = this.#group;
    if (group.destination === "skipped") return;
    const character = CHARACTERS.get(name);
    if (this.#fallbackLeft > 0 && character !== undefined) {
      this.#fallbackLeft--;
      return;
    }
    const isOptional = this.#isOptional;
    this.#endRun();
    const destination = DESTINATIONS.get(name);
    if (name === "*") this.#isOptional = true;
    else if (destination) this.#enter(destination, name);
    else if (name === "ud") group.destination = group.outer;
    // Word puts `\*` before a character style in running text too, where it starts no destination.
    else if (isOptional && !TRANSPARENT.has(name) && !(name === "cs" && group.destination === "story"))
      group.destination = "skipped";
    else if (character !== undefined) this.#write(character);
    else if (name === "u") {
      this.#write(String.fromCharCode(parameter ?? 32));
      this.#fallbackLeft = group.fallbackLength;
    } else if (group.destination === "fonts") this.#fonts.define(name, parameter);
    else if (DATE_UNITS.includes(name)) group.value.date[DATE_UNITS.indexOf(name)] = parameter ?? 0;
    else if (!this.#formatCharacters(name, parameter)) this.#formatParagraph(name, parameter ?? 0);
  }

  #enter(destination: Destination, name: string): void {
    const group = this.#group;
    if (destination === "container") group.outer = group.destination;
    // The Unicode copy of a table or a property comes second, and overwrites the first.
    group.destination = destination;
    group.value = { text: "", date: [] };
    if (destination === "property") this.properties.set(name, group.value);
    if (destination !== "story") return;
    // A comment's mark is hidden text, but the comment is not.
    Object.assign(group, { story: this.#newStory(), isHidden: false, isRaised: false });
    this.#formatParagraph("pard", 0);
  }

  /** Returns false if the word is not about characters. */
  #formatCharacters(name: string, parameter: number | undefined): boolean {
    const group = this.#group;
    const isOn = parameter !== 0;
    if (name === "f") group.font = parameter;
    else if (name === "af") group.doubleByteFont = group.isDoubleByteRun ? parameter : group.doubleByteFont;
    else if (name === "dbch" || name === "loch" || name === "hich") group.isDoubleByteRun = name === "dbch";
    else if (name === "v") group.isHidden = isOn;
    else if (name === "deleted" || name === "mvf") group.isDeleted = isOn;
    else if (name === "super" || name === "sub" || name === "nosupersub") group.isRaised = name === "super" && isOn;
    else if (name === "plain") {
      group.font = undefined;
      group.isHidden = group.isDeleted = group.isRaised = group.isDoubleByteRun = false;
    } else if (name === "uc") group.fallbackLength = Math.max(0, parameter ?? 1);
    else if (name === "deff") this.#fonts.defaultFont = parameter;
    else if (name === "ansicpg" || CODE_PAGES.has(name))
      this.#fonts.documentCodePage = CODE_PAGES.get(name) ?? (parameter || this.#fonts.documentCodePage);
    else return false;
    return true;
  }

  #formatParagraph(name: string, parameter: number): void {
    const group = this.#group;
    if (name === "par" || name === "sect") this.#endParagraph();
    else if (name === "cell") this.#endParagraph("cell", 1);
    else if (name === "row") this.#endParagraph("row", 1);
    else if (name === "nestcell") this.#endParagraph("cell", Math.max(2, group.tableDepth));
    else if (name === "nestrow") this.#endParagraph("row", Math.max(2, group.tableDepth));
    else if (name === "pard") Object.assign(group, { style: 0, level: undefined, listLevel: 0, tableDepth: 0 });
    else if (name === "s") group.style = parameter;
    else if (name === "outlinelevel") group.level = levelOfOutline(parameter);
    else if (name === "ilvl") group.listLevel = parameter;
    else if (name === "intbl") group.tableDepth ||= 1;
    else if (name === "itap") group.tableDepth = parameter;
  }

  #endRun(): void {
    if (this.#bytes !== "") this.#write(this.#fonts.decode(this.#bytes, this.#group));
    this.#bytes = "";
    this.#fallbackLeft = 0;
    this.#isOptional = false;
  }

  #write(text: string): void {
    const { destination, story, value, style, isHidden, isDeleted, isRaised } = this.#group;
    if (destination === "story") {
      if (!isHidden && !isDeleted) story.text += isRaised && /\P{Cc}/u.test(text) ? asSuperscript(text) : text;
    } else if (destination === "label") story.label += text;
    else if (destination === "fonts") this.#fonts.name(text);
    else if (destination === "styles") this.#styles.set(style, formatOfName(text.trim().split(/[,;]/, 1)[0]));
    else value.text += text;
  }

  #endParagraph(ends?: WordParagraph["ends"], tableDepth = this.#group.tableDepth): void {
    const { destination, story, style, level, listLevel } = this.#group;
    if (destination !== "story") return;
    const { text, label } = story;
    story.text = story.label = "";
    if (text === "" && !ends && !story.paragraphs.at(-1)?.tableDepth) return;
    checkSize(0, text === "" ? 0 : ++this.#paragraphCount);
    const named = this.#styles.get(style);
    story.paragraphs.push({
      text,
      level: named?.isTitle ? named.level : (level ?? named?.level),
      isTitle: named?.isTitle,
      isListItem: label.trim() !== "" || label.length > 1,
      isNumbered: /\d|\p{L}[.)]/u.test(label),
      listLevel,
      tableDepth,
      ends,
    });
  }

  #newStory(): Story {
    const story = { paragraphs: [], text: "", label: "" };
    this.stories.push(story);
    return story;
  }
}
