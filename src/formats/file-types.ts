// Every type of file that itsy reads: its names, its media types and the reader that it goes to.

type TextFormat = "text" | "code" | "markdown" | "csv" | "notebook" | "vcard" | "icalendar";
type ZippedFormat = "docx" | "pptx" | "xlsx" | "opendocument" | "epub";
type MailFormat = "message" | "mht";
type OldOfficeFormat = "doc" | "xls" | "ppt" | "rtf";
export type DocumentFormat = TextFormat | OldOfficeFormat | ZippedFormat | MailFormat | "pdf";

export interface FileType {
  format: DocumentFormat | "html";
  /** The usual one comes first, in both lists. */
  extensions: string[];
  mediaTypes: string[];
}

export const XHTML = "application/xhtml+xml";
const OFFICE = "application/vnd.openxmlformats-officedocument";
const OASIS = "application/vnd.oasis.opendocument";

const ROWS: [format: FileType["format"], extensions: string, ...mediaTypes: string[]][] = [
  ["html", "html htm shtml", "text/html"],
  ["html", "xhtml xht", XHTML],
  ["text", "txt text log", "text/plain"],
  ["text", "rst", "text/x-rst", "text/prs.fallenstein.rst"],
  ["text", "adoc asciidoc", "text/asciidoc"],
  ["text", "org", "text/x-org"],
  ["text", "tex bib", "text/x-tex", "application/x-tex"],
  ["markdown", "md markdown mdown mkd mdx", "text/markdown", "text/x-markdown"],
  ["csv", "csv", "text/csv", "application/csv", "text/comma-separated-values"],
  ["csv", "tsv", "text/tab-separated-values"],
  ["pdf", "pdf", "application/pdf", "application/x-pdf"],
  ["epub", "epub", "application/epub+zip"],
  ["docx", "docx", `${OFFICE}.wordprocessingml.document`],
  ["docx", "dotx", `${OFFICE}.wordprocessingml.template`],
  ["docx", "docm", "application/vnd.ms-word.document.macroenabled.12"],
  ["pptx", "pptx", `${OFFICE}.presentationml.presentation`],
  ["pptx", "ppsx", `${OFFICE}.presentationml.slideshow`],
  ["pptx", "potx", `${OFFICE}.presentationml.template`],
  ["pptx", "pptm", "application/vnd.ms-powerpoint.presentation.macroenabled.12"],
  ["xlsx", "xlsx", `${OFFICE}.spreadsheetml.sheet`],
  ["xlsx", "xltx", `${OFFICE}.spreadsheetml.template`],
  ["xlsx", "xlsm", "application/vnd.ms-excel.sheet.macroenabled.12"],
  // A template or a show has the media type of the plain format, which the later row claims.
  ["doc", "dot", "application/msword"],
  ["doc", "doc", "application/msword", "application/vnd.ms-word", "application/x-msword", "application/doc"],
  ["xls", "xlt", "application/vnd.ms-excel"],
  [
    "xls",
    "xls",
    "application/vnd.ms-excel",
    "application/msexcel",
    "application/x-msexcel",
    "application/excel",
    "application/x-excel",
    "application/xls",
  ],
  ["ppt", "pps", "application/vnd.ms-powerpoint"],
  ["ppt", "pot", "application/vnd.ms-powerpoint"],
  [
    "ppt",
    "ppt",
    "application/vnd.ms-powerpoint",
    "application/mspowerpoint",
    "application/x-mspowerpoint",
    "application/powerpoint",
  ],
  ["rtf", "rtf", "application/rtf", "text/rtf", "application/x-rtf"],
  ["opendocument", "odt", `${OASIS}.text`],
  ["opendocument", "ott", `${OASIS}.text-template`],
  ["opendocument", "ods", `${OASIS}.spreadsheet`],
  ["opendocument", "ots", `${OASIS}.spreadsheet-template`],
  ["opendocument", "odp", `${OASIS}.presentation`],
  ["opendocument", "otp", `${OASIS}.presentation-template`],
  ["opendocument", "odg", `${OASIS}.graphics`],
  ["message", "eml emlx", "message/rfc822", "message/global", "message/news", "message/x-emlx"],
  ["message", "msg", "application/vnd.ms-outlook"],
  ["mht", "mht mhtml", "application/x-mimearchive", "multipart/related"],
  ["notebook", "ipynb", "application/x-ipynb+json"],
  ["vcard", "vcf vcard", "text/vcard", "text/x-vcard", "text/directory"],
  ["icalendar", "ics ical vcs", "text/calendar", "text/x-vcalendar", "application/ics"],
  ["code", "c h", "text/x-c", "text/x-csrc", "text/x-chdr"],
  ["code", "cpp cc cxx hpp hh hxx", "text/x-c++", "text/x-c++src", "text/x-c++hdr"],
  ["code", "cs", "text/x-csharp"],
  ["code", "clj cljs", "text/x-clojure"],
  ["code", "cmake", "text/x-cmake"],
  ["code", "css scss sass less", "text/css"],
  ["code", "dart", "text/x-dart"],
  ["code", "diff patch", "text/x-diff", "text/x-patch"],
  ["code", "dockerfile", "text/x-dockerfile"],
  ["code", "erl", "text/x-erlang"],
  ["code", "ex exs", "text/x-elixir"],
  ["code", "f90 f", "text/x-fortran"],
  ["code", "go", "text/x-go"],
  ["code", "graphql", "text/x-graphql"],
  ["code", "groovy gradle", "text/x-groovy"],
  ["code", "hs", "text/x-haskell"],
  ["code", "ini cfg conf properties", "text/x-ini"],
  ["code", "java", "text/x-java", "text/x-java-source"],
  ["code", "jl", "text/x-julia"],
  ["code", "js mjs cjs jsx", "text/javascript", "application/javascript", "application/x-javascript"],
  ["code", "json jsonc", "text/x-json"],
  ["code", "kt kts", "text/x-kotlin"],
  ["code", "lisp el scm", "text/x-lisp"],
  ["code", "lua", "text/x-lua"],
  ["code", "m mm", "text/x-objcsrc"],
  ["code", "mk", "text/x-makefile"],
  ["code", "ml mli", "text/x-ocaml"],
  ["code", "nix", "text/x-nix"],
  ["code", "php", "text/x-php"],
  ["code", "pl pm", "text/x-perl", "application/x-perl"],
  ["code", "proto", "text/x-protobuf"],
  ["code", "ps1 bat cmd", "text/x-powershell"],
  ["code", "py pyi", "text/x-python", "text/x-script.python"],
  ["code", "r", "text/x-r"],
  ["code", "rb", "text/x-ruby", "application/x-ruby"],
  ["code", "rs", "text/x-rust", "text/rust"],
  ["code", "scala", "text/x-scala"],
  ["code", "sh bash zsh fish", "text/x-sh", "application/x-sh", "text/x-shellscript"],
  ["code", "sql", "application/sql", "text/x-sql"],
  ["code", "svelte", "text/x-svelte"],
  ["code", "swift", "text/x-swift"],
  ["code", "tf hcl", "text/x-hcl"],
  ["code", "toml", "application/toml"],
  ["code", "ts tsx mts cts", "text/x-typescript", "application/typescript"],
  ["code", "vue", "text/x-vue"],
  ["code", "xml xsd xsl", "text/x-xml"],
  ["code", "yaml yml", "application/yaml", "text/yaml", "application/x-yaml"],
  ["code", "zig", "text/x-zig"],
];

const FILE_TYPES = ROWS.map(
  ([format, extensions, ...mediaTypes]): FileType => ({ format, extensions: extensions.split(" "), mediaTypes }),
);
const BY_EXTENSION = new Map(FILE_TYPES.flatMap((type) => type.extensions.map((extension) => [extension, type])));
const BY_MEDIA_TYPE = new Map(FILE_TYPES.flatMap((type) => type.mediaTypes.map((essence) => [essence, type])));

/** The formats of office programs, which open a file by its content, whatever its name says. */
export const OFFICE_FORMATS: ReadonlySet<string | undefined> = new Set([
  "doc",
  "xls",
  "ppt",
  "rtf",
  "docx",
  "xlsx",
  "pptx",
  "opendocument",
]);

/** The pictures that every browser shows, by their extensions. */
export const PICTURE_TYPES: ReadonlyMap<string, string> = new Map(
  Object.entries({ avif: "avif", gif: "gif", jpeg: "jpeg", jpg: "jpeg", png: "png", svg: "svg+xml", webp: "webp" }).map(
    ([extension, subtype]) => [extension, `image/${subtype}`],
  ),
);

/** Conventional file names, and the extension that each is treated as having. */
const CONVENTIONAL_NAMES: readonly [RegExp, string][] = [
  [/^(?:readme|licen[cs]e|copying|copyright|notice|authors|contributors|contributing)(?:-[\w-]+)?$/, "txt"],
  [/^(?:changelog|changes|history|news|todo|install|thanks|credits|faq|maintainers)$/, "txt"],
  [/^(?:(?:gnu)?makefile(?:\.am|\.in)?|justfile)$/, "mk"],
  [/^(?:docker|container)file$/, "dockerfile"],
  [/^(?:gem|rake|vagrant)file$/, "rb"],
  [/^jenkinsfile$/, "groovy"],
];

/** The extension in lower case, or "". */
export function extensionOfName(name: string): string {
  return /\.([a-z\d]{1,10})$/i.exec(name)?.[1].toLowerCase() ?? "";
}

export function fileTypeOfName(name: string): FileType | undefined {
  const lowerCase = name.toLowerCase();
  const conventional = CONVENTIONAL_NAMES.find(([pattern]) => pattern.test(lowerCase))?.[1];
  return BY_EXTENSION.get(conventional ?? extensionOfName(name));
}

export function fileTypeOfMediaType(essence: string): FileType | undefined {
  return BY_MEDIA_TYPE.get(essence);
}
