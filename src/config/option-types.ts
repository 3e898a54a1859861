// The library's users see these types, so they are written without zod. The compiler holds options.ts to them.

/** The options that a source remembers. */
export interface SourceOptions {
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
  userAgent?: string;
  render?: boolean;
  baseUrl?: string;
  noIgnore?: boolean;
  secrets?: boolean;
  name?: string;
  language?: string;
  content?: string;
  ignore?: string[];
}

/** The options that hold for one crawl alone. */
export interface RunOptions {
  seeds?: string[];
  concurrency?: number;
  watch?: boolean;
  force?: boolean;
  reset?: boolean;
  /** Keep every linked file in scope, also of types that cannot be read. */
  downloads?: boolean;
}

export interface ModelOptions {
  llmUrl?: string;
  llmModel?: string;
  llmBudget?: number;
  llmTimeout?: number;
}
