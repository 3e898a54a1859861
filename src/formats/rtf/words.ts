// The control words that start a destination, or stand for a character.
import { asSuperscript } from "../superscripts.ts";

/** What becomes of a group's text. A `story` has paragraphs of its own, and a `container` only other destinations. */
export type Destination = "story" | "fonts" | "styles" | "property" | "instruction" | "label" | "container" | "skipped";

const WORDS: [Destination, string][] = [
  ["story", "footnote annotation shptxt dptxbxtext"],
  ["story", "header headerl headerr headerf footer footerl footerr footerf"],
  ["fonts", "fonttbl"],
  ["styles", "stylesheet"],
  ["property", "title subject author doccomm creatim revtim"],
  ["instruction", "fldinst"],
  ["label", "listtext pntext"],
  // `upr` has a copy of its text for programs that know no Unicode, and then the text itself in `ud`.
  ["container", "info upr shpinst do"],
  ["skipped", "colortbl listtable listoverridetable revtbl filetbl pict nonshppict objdata shprslt sp nonesttables"],
  ["skipped", "xe tc txe rxe pn pntxta pntxtb ftnsep ftnsepc ftncn aftnsep aftnsepc aftncn private template"],
];

export const DESTINATIONS: ReadonlyMap<string, Destination> = new Map(
  WORDS.flatMap(([destination, words]) => words.split(" ").map((word) => [word, destination])),
);

/** Groups that are marked with `\*` as optional, but go on with the text around them. */
export const TRANSPARENT: ReadonlySet<string> = new Set(["ud", "nesttableprops", "moMath", "moMathPara", "shp"]);

export const CHARACTERS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    "~": " ",
    _: "-",
    tab: " ",
    line: " ",
    page: " ",
    column: " ",
    emspace: " ",
    enspace: " ",
    qmspace: " ",
    emdash: "—",
    endash: "–",
    bullet: "•",
    lquote: "‘",
    rquote: "’",
    ldblquote: "“",
    rdblquote: "”",
    zwj: "\u200d",
    zwnj: "\u200c",
    chftn: asSuperscript(""),
  }),
);

/** The character sets that a document may name in place of a code page. */
export const CODE_PAGES: ReadonlyMap<string, number> = new Map(Object.entries({ mac: 10000, pc: 437, pca: 850 }));
