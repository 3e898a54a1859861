// A principal is a name that a rule admits and that a visitor has: `user:ann@example.com` or `group:hr`.
import { refuseUsage } from "../base/errors.ts";

export const PRINCIPAL_FORMS = "user:NAME, group:NAME or user:*@DOMAIN";

const MAX_NAME_LENGTH = 1000;

/** Who is asking. */
export interface Visitor {
  /** As `principalOf` writes them. With none, only the pages that have no rule are open. */
  principals: readonly string[];
  /** Whether a folder's files are only for those who may read them on disk. */
  filePermissions: boolean;
}

/** Names are compared without their case. A sign that only looks like a letter, as the kelvin's does, stays apart. */
export function principalOf(kind: "user" | "group", name: string): string {
  const lower = (letter: string): string =>
    letter.toLowerCase().toUpperCase() === letter ? letter.toLowerCase() : letter;
  return `${kind}:${name.trim().replace(/\p{Lu}/gu, lower)}`;
}

/** Null unless `text` has one of `PRINCIPAL_FORMS`. */
export function parsePrincipal(text: string): string | null {
  const [, kind, name] = /^(user|group)\s*:\s*(\P{Cc}+)$/iu.exec(text.trim()) ?? [];
  if (name === undefined || name.length > MAX_NAME_LENGTH) return null;
  const isUser = kind.toLowerCase() === "user";
  // Several in one string, or a pattern, would be taken for one odd name, and silently admit nobody.
  if (/[,;|\s](?:user|group):/i.test(name) || name.replace(isUser ? /^\*@(?=.)/ : /^/, "").includes("*")) return null;
  return principalOf(isUser ? "user" : "group", name);
}

/** `what` names the option in a refusal. */
export function parsePrincipals(given: string | readonly string[], what: string): string[] {
  return [given]
    .flat()
    .map((text) => parsePrincipal(String(text)) ?? refuseUsage(`${what} must be ${PRINCIPAL_FORMS}, not "${text}"`));
}

/** A test of whether a list of readers has one of these principals, or the domain of one that is an address. */
export function admissionTest(principals: readonly string[]): (readers: readonly string[]) => boolean {
  const domains = principals.flatMap((principal) => /^user:[^@]+(@[^@]+)$/.exec(principal)?.[1] ?? []);
  const own = new Set([...principals, ...domains.map((domain) => `user:*${domain}`)]);
  return (readers) => readers.some((reader) => own.has(reader));
}
