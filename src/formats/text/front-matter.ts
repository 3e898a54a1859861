import { parse as parseToml } from "smol-toml";

export interface FrontMatter {
  /** The top-level values that are neither lists nor tables, by their names in lower case. */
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
    for (const [name, value] of Object.entries(parseToml(toml))) {
      if (value instanceof Date) fields.set(name.toLowerCase(), value.toISOString());
      else if (typeof value !== "object") fields.set(name.toLowerCase(), String(value));
    }
  } catch {
    return null;
  }
  return fields;
}

/** Reads scalars only, so no alias is ever expanded. Null if this is prose between two rules. */
function yamlFields(yaml: string): Map<string, string> | null {
  const fields = new Map<string, string>();
  // An entry runs on over the lines that are indented, blank or items of a list.
  for (const entry of yaml.split(/\n(?=[^\s-])/)) {
    if (entry.trim() === "" || entry.startsWith("#")) continue;
    const [, name, value = ""] = /^\s*["']?([^\s:"'][^:\n"']*)["']?:(\s.*)?$/s.exec(entry) ?? [];
    if (name === undefined) return null;
    const scalar = yamlScalar(value.trim());
    if (scalar) fields.set(name.trim().toLowerCase(), scalar);
  }
  return fields.size === 0 && yaml.startsWith("#") && !yaml.includes(":") ? null : fields;
}

function yamlScalar(value: string): string | undefined {
  if (value[0] === "'") return value.slice(1, value.lastIndexOf("'")).replaceAll("''", "'");
  if (value[0] === '"') return value.slice(1, value.lastIndexOf('"')).replace(/\\(u[\da-fA-F]{4}|.)/gs, unescaped);
  if (/^[|>]/.test(value)) return value.replace(/^.*/, "").trim();
  return /^(?:[[{*#]|-\s|[\w-]+:\s.*\n|~$|null$)/.test(value) ? undefined : value.replace(/\s#.*/g, "").trim();
}

function unescaped(_: string, code: string): string {
  if (code.length > 1) return String.fromCharCode(Number.parseInt(code.slice(1), 16));
  return /[nrt]/.test(code) ? " " : code;
}
