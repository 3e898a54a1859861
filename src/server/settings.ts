import { toModel } from "../answer/options.ts";
import type { ModelOptions } from "../answer/types.ts";
import { ItsyError } from "../base/errors.ts";
import { parseDuration } from "../crawl/options.ts";
import type { ServeOptions } from "../engine/serve-options.ts";
import { isLoopback } from "../url/address.ts";

/** A server's options with nothing left to default. */
export interface Settings {
  host: string;
  port: number;
  title: string;
  color: string;
  /** Where visitors reach it. Its path ends in a slash. */
  publicUrl: URL | null;
  allowHost: string[];
  trustProxy: string[];
  cors: string[];
  rateLimit: number;
  askLimit: number;
  /** The model that writes answers, if any. Its key stays in the environment. */
  model: ModelOptions;
  refreshMs: number | null;
  analytics: boolean;
  keepSearchesMs: number;
  adminToken: string | null;
  accessToken: string | null;
}

const THIRTEEN_MONTHS = "396d";

export function toSettings(options: ServeOptions, model: ModelOptions, environment: NodeJS.ProcessEnv): Settings {
  const { host = "127.0.0.1", port = 8080, title = "Search", color = "#0f766e", publicUrl, refresh } = options;
  const accessToken = environment.ITSY_ACCESS_TOKEN?.trim() || null;
  if (!isLoopback(host.toLowerCase()) && !options.public && accessToken === null) {
    throw new ItsyError(
      "usage",
      `on ${host} anyone who can reach this machine could read every page; set ITSY_ACCESS_TOKEN, or give --public`,
    );
  }
  // A mistake in these is heard of now, and not by the first visitor who asks.
  toModel(model);
  return {
    host: host.replace(/^\[|\]$/g, ""),
    port,
    title,
    color: /^[\da-f]+$/i.test(color) ? `#${color}` : color,
    publicUrl: publicUrl === undefined ? null : new URL(publicUrl.replace(/\/*$/, "/")),
    allowHost: options.allowHost ?? [],
    trustProxy: options.trustProxy ?? [],
    cors: (options.cors ?? []).map((origin) => (origin === "*" ? origin : new URL(origin).origin)),
    rateLimit: options.rateLimit ?? 600,
    askLimit: options.askLimit ?? 20,
    model,
    refreshMs: refresh === undefined ? null : parseDuration(refresh),
    analytics: options.analytics ?? true,
    keepSearchesMs: parseDuration(options.keepSearches ?? THIRTEEN_MONTHS),
    adminToken: environment.ITSY_ADMIN_TOKEN?.trim() || null,
    accessToken,
  };
}
