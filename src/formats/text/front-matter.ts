import { parse as parseToml } from "smol-toml";
import { isScalar, parseDocument } from "yaml";

/** The fields that list what a text is about, or what else it is called. */
export const KEYWORD_FIELDS = [
  "tags",
  "tag",
  "keywords",
  "categories",
  "category",
  "topics",
  "series",
  "aliases",
  "alias",
];

interface FrontMatter {
  /** The top-level scalars, and the items of `KEYWORD_FIELDS` joined by commas, by their names in lower case. */
  fields: Map<string, string>;
  /** The text after it. */
  content: string;
}

export function splitFrontMatter(text: string): FrontMatter {
  const [whole, fence, matter = ""] = /^(---|\+\+\+)[ \t]*\n(.*?\n)??(?:\1|\.\.\.)[ \t]*(?:\n|$)/s.exec(text) ?? [];
  const fields = whole && (fence === "+++" ? tomlFields(matter) : yamlFields(matter));
  return fields ? { fields, content: text.slice(whole.length) } : { fields: new Map(), content: text };
}

function tomlFields(toml: string): Map<string, string> | null {
  const fields = new Map<string, string>();
  try {
    const table = parseToml(toml);
    // Zola keeps its tags in a table of their own.
    for (const [name, value] of [...Object.entries(table), ...Object.entries(table.taxonomies ?? {})]) {
      if (value instanceof Date) fields.set(name.toLowerCase(), value.toISOString());
      else if (Array.isArray(value))
        fields.set(
          name.toLowerCase(),
          value
            .flat()
            .filter((item) => typeof item !== "object")
            .join(", "),
        );
      else if (typeof value !== "object") fields.set(name.toLowerCase(), String(value));
    }
  } catch {
    return null;
  }
  return fields;
}

/**
 * Null if the text is prose between two horizontal rules. Hand-written front matter is often invalid YAML, so each
 * entry is parsed by itself, and a bad one does not lose the others.
 */
function yamlFields(yaml: string): Map<string, string> | null {
  const fields = new Map<string, string>();
  // An entry runs on over the lines that are indented, blank or items of a list.
  for (const entry of yaml.split(/\n(?=[^\s-])/)) {
    if (entry.trim() === "" || entry.startsWith("#")) continue;
    const [, name, value = ""] = /^\s*["']?([^\s:"'][^:\n"']*)["']?:(\s.*)?$/s.exec(entry) ?? [];
    if (name === undefined) return null;
    const key = name.trim().toLowerCase();
    const text = yamlScalar(value.trim()) ?? (KEYWORD_FIELDS.includes(key) ? yamlItems(value) : undefined);
    if (text) fields.set(key, text);
  }
  return fields.size === 0 && yaml.startsWith("#") && !yaml.includes(":") ? null : fields;
}

/** The items of a list in either of YAML's styles, joined by commas. */
function yamlItems(list: string): string {
  return list
    .replace(/\s#\s.*/g, "")
    .split(/[\n,[\]{}]/)
    .map((item) => item.trim().replace(/^(?:-\s+)*(?:[\w-]+:(?:\s+|$))?["']?|["']$/g, ""))
    .filter((item) => !/^(?:-|~|null|)$/.test(item))
    .join(", ");
}

/** Undefined for a collection, an alias or null, so no alias is ever expanded. */
function yamlScalar(value: string): string | undefined {
  if (/^(?:[[{*#]|-\s|[\w-]+:\s.*\n|~$|null$)/.test(value)) return undefined;
  // A plain scalar is taken as it is written, so that `title: Tea: a guide` works although it is invalid.
  if (!/^["'|>]/.test(value)) return value.replace(/\s#.*/g, "").trim();
  const { contents, errors } = parseDocument(value, { prettyErrors: false });
  if (errors.length === 0 && isScalar(contents)) return String(contents.value);
  return value.replace(/^(["'])(.*)\1.*$/s, "$2");
}
