// The defaults of options. They stand apart from the schemas, so that a command which checks no option loads no zod.
import type { ScopeKind } from "../url/scope.ts";
import type { RunOptions, SourceOptions } from "./option-types.ts";

export const DEFAULTS = {
  scope: "path" as ScopeKind,
  include: [] as string[],
  exclude: [] as string[],
  maxPages: Number.POSITIVE_INFINITY,
  maxDepth: Number.POSITIVE_INFINITY,
  perHost: 8,
  timeout: 30_000,
  retries: 2,
  maxBytes: 32 * 2 ** 20,
  allowPrivate: false,
  ignoreRobots: false,
  userAgent: "Mozilla/5.0 (compatible; itsy/0.1)",
  language: "en",
  render: false,
};
export const DEFAULT_DELAY_MS = 250;
export const DEFAULT_CONCURRENCY = 64;
export const WEB_SCOPE_PAGES = 1000;
export const DEFAULT_EMBED_MODEL = "sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41";
export const DEFAULT_RERANK_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2@233902d25c440f23af6f7d6e94d2946bac0bee0a";
export const MODEL_DEFAULTS = { llmBudget: 6000 };
export const REMOTE_MODEL_TIMEOUT_MS = 30_000;
export const MAX_MODEL_TIMEOUT_MS = 3_600_000;
export const SERVE_DEFAULTS = {
  ...{ host: "127.0.0.1", port: 8080, title: "Search", color: "#0f766e" },
  ...{ rateLimit: 600, askLimit: 20, analytics: true, keepSearches: "396d" },
  ...{ groupsSeparator: ",", oidcGroupsClaim: "groups", oidcRecheck: "10m", oidcSession: "12h" },
};

/** `downloads` holds for one run, and is never remembered. Nor is `convertFolder`, in which the commands run. */
export type GivenOptions = SourceOptions & Pick<RunOptions, "downloads"> & { convertFolder?: string };
export type OptionsInForce = GivenOptions & typeof DEFAULTS;

export function withDefaults(options: GivenOptions): OptionsInForce {
  return { ...DEFAULTS, ...(options.scope === "web" && { maxPages: WEB_SCOPE_PAGES }), ...options };
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3600_000, d: 86_400_000, w: 7 * 86_400_000 };

/** Reads `90s`, `30m`, `24h`, `7d` or `2w` as milliseconds. Anything else is NaN. */
export function parseDuration(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?)\s*(ms|[smhdw])$/.exec(text.trim().toLowerCase()) ?? [];
  return text.trim() === "0" ? 0 : Number(amount) * UNIT_MS[unit];
}

/** An option's name as a flag, and as a key of `itsy.toml`. */
export function flagOf(option: string): string {
  return option.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
}
