// What a webhook is sent. A chat room has more readers than the database, and a crawled site has a say in an error.

import type { Config, SourceOptions } from "../config/option-types.ts";

export interface AlertMessage {
  text: string;
  source: string;
  /** Null if the source has recovered. */
  error: string | null;
}

/** A shorter value would match innocent words. */
const MIN_SECRET_LENGTH = 4;
/** Chat services refuse or cut a message that is much longer. */
const MAX_TEXT_LENGTH = 1500;

export function alertMessage(name: string, failure: string | null, secrets: readonly string[]): AlertMessage {
  const source = redacted(name, secrets);
  const error = failure === null ? null : redacted(failure, secrets);
  const text = error === null ? `itsy: ${source} has recovered.` : `itsy: ${source} is failing: ${error}`;
  return { text: withoutMarkup(text), source, error };
}

/** The values of headers, of logins' fields, and of the variables that the file's sources use. */
export function secretsOf(config: Config | undefined, flags: SourceOptions): string[] {
  const sources = config?.sources ?? [];
  const variables = Array.from(JSON.stringify(sources).matchAll(/\$\{(\w+)\}/g), ([, name]) => process.env[name] ?? "");
  const all = [flags, ...sources.map(({ options }) => options)];
  const headers = all.flatMap(({ header = [] }) => header);
  const fields = all.flatMap(({ login }) => Object.values(login?.fields ?? {}));
  return [...variables, ...fields, ...headers.map((header) => header.replace(/^[^:]*:\s*(?:\S+[ =](?=\S))?/, ""))];
}

function redacted(text: string, secrets: readonly string[]): string {
  // Any parameter may be a token, also in a URL that a site has redirected to.
  const bare = text.replace(/https?:\/\/\S*[^\s:;,.]/gi, (url) =>
    url.replace(/(?<=\/\/)[^/]*@/, "").replace(/([?#;]).*/, "$1…"),
  );
  return secrets
    .map((secret) => secret.trim())
    .filter(({ length }) => length >= MIN_SECRET_LENGTH)
    .flatMap((secret) => [secret, encodeURIComponent(secret)])
    .sort((a, b) => b.length - a.length)
    .reduce((rest, secret) => rest.replaceAll(secret, "…"), bare);
}

/** Slack reads `<…>` as a mention or a link, and others read `@name` and `[text](url)` so. */
function withoutMarkup(text: string): string {
  return Array.from(text)
    .slice(0, MAX_TEXT_LENGTH)
    .join("")
    .replace(/\p{Cc}+/gu, " ")
    .replaceAll("<", "‹")
    .replaceAll(">", "›")
    .replaceAll("@", "＠")
    .replaceAll("](", "] (");
}
