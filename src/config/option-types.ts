// The library's users see these types, so they are written without zod. The compiler holds options.ts to them.
import type { OwnerMessages } from "../messages/translator.ts";

/** A site's sign-in form, and what to type into it. */
export type Login = {
  /** The page that has the form. It may be a path on the seed's site. */
  url: string;
  /** By the names of the form's controls. They are never stored. */
  fields: Record<string, string>;
};

/** The options that a source remembers. */
export type SourceOptions = {
  scope?: "path" | "host" | "domain" | "web";
  include?: string[];
  exclude?: string[];
  maxPages?: number;
  maxDepth?: number;
  maxAge?: string;
  assets?: boolean;
  allowPrivate?: boolean;
  ignoreRobots?: boolean;
  delay?: number;
  perHost?: number;
  timeout?: number;
  retries?: number;
  maxBytes?: number;
  header?: string[];
  cookies?: string;
  login?: Login;
  userAgent?: string;
  render?: boolean;
  baseUrl?: string;
  noIgnore?: boolean;
  followSymlinks?: boolean;
  secrets?: boolean;
  name?: string;
  language?: string;
  /** The languages in which Tesseract is to read scans and pictures, as in `eng+deu`. */
  ocr?: string;
  content?: string;
  ignore?: string[];
  /** By extension, a command that prints a file's text. `{}` stands for the file. The commands are never stored. */
  convert?: Record<string, string>;
  readers?: string[];
  /** When a server crawls it again: an interval, a time of day, a cron expression, or `never`. */
  refresh?: string;
};

/** The options that hold for one crawl alone. */
export type RunOptions = {
  seeds?: string[];
  concurrency?: number;
  watch?: boolean;
  force?: boolean;
  reset?: boolean;
  /** Is sent a JSON POST when a source starts to fail, and when it recovers. It is never stored. */
  webhook?: string;
  /** Keep every linked file in scope, also of types that cannot be read. */
  downloads?: boolean;
};

/** How a database is embedded. It remembers them. */
export type EmbedOptions = {
  /** False deletes the vectors. */
  embed?: boolean;
  embedModel?: string;
  embedUrl?: string;
  rerankModel?: string;
};

/** The same with nothing left to default. A folder is an absolute path. */
export interface EmbedSettings {
  model: string;
  url?: string;
  /** Of the key that was set when `url` was named. No other key is sent there. */
  keyHash?: string;
  rerankModel: string | null;
}

export type ModelOptions = {
  llmUrl?: string;
  llmModel?: string;
  llmBudget?: number;
  llmTimeout?: number;
};

/** How a server learns who is asking, and whom it lets in. */
export type SignInOptions = {
  oidcIssuer?: string;
  oidcClientId?: string;
  oidcScopes?: string;
  oidcUserClaim?: string[];
  oidcGroupsClaim?: string;
  oidcRecheck?: string;
  oidcSession?: string;
  userHeader?: string;
  groupsHeader?: string;
  groupsSeparator?: string;
  signOutUrl?: string;
  visitors?: string[];
  owners?: string[];
};

export type ServeOptions = SignInOptions & {
  host?: string;
  port?: number;
  public?: boolean;
  publicUrl?: string;
  allowHost?: string[];
  trustProxy?: string[];
  cors?: string[];
  rateLimit?: number;
  askLimit?: number;
  threads?: number;
  refresh?: string;
  title?: string;
  color?: string;
  filePermissions?: boolean;
  analytics?: boolean;
  keepSearches?: string;
};

/** One `[[restrict]]` table. */
export interface Restriction {
  match: string;
  readers: string[];
}

/** The contents of `itsy.toml`. */
export interface Config {
  /** As it was given, for messages. */
  path: string;
  absolutePath: string;
  /** Set while the file has a mistake, and this is what it last said. */
  isLastGood?: boolean;
  /** Relative paths in the file start here. */
  folder: string;
  db?: string;
  opensearch?: string;
  concurrency?: number;
  /** It may still hold `${VARIABLE}`. */
  webhook?: string;
  embedding: EmbedOptions;
  /** Their options may still hold `${VARIABLE}`. */
  sources: { seed: string; options: SourceOptions }[];
  /** Undefined if the file does not have that key. */
  restrictions?: Restriction[];
  search: {
    synonyms?: string[][];
    pins?: Record<string, string>;
    boost?: Record<string, number>;
    preferLanguage?: string | string[];
    limit?: number;
    match?: "auto" | "all" | "any";
    meaning?: boolean;
  };
  ask: ModelOptions;
  serve: ServeOptions;
  messages: OwnerMessages;
}
