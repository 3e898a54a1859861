import { availableParallelism } from "node:os";
import { toModel } from "../answer/options.ts";
import { refuseUsage } from "../base/errors.ts";
import { parseDuration, SERVE_DEFAULTS } from "../config/defaults.ts";
import type { Config, ModelOptions, ServeOptions, SignInOptions } from "../config/option-types.ts";
import type { OwnerMessages } from "../messages/translator.ts";
import type { Source } from "../storage/sources.ts";
import { isLoopback } from "../url/address.ts";
import { type SignInSettings, toSignInSettings } from "./sign-in/settings.ts";

/** With two, one slow search holds up no other. More than eight would mostly wait for the thread that speaks HTTP. */
const USUAL_THREADS = { least: 2, most: 8 };

type ParsedOptions = "public" | "publicUrl" | "refresh" | "keepSearches" | keyof SignInOptions;

/** A server's options with nothing left to default. */
export interface Settings extends Required<Omit<ServeOptions, ParsedOptions>>, SignInSettings {
  /** Where visitors reach it. Its path ends in a slash. */
  publicUrl: URL | null;
  /** The model that writes answers, if any. Its key stays in the environment. */
  model: ModelOptions;
  /** The texts that the owner has added or changed. */
  messages: OwnerMessages;
  /** The schedule of the sources that have none of their own. */
  refresh: string | null;
  keepSearchesMs: number;
  adminToken: string | null;
  accessToken: string | null;
  /** Whether a visitor must sign in or show a token. */
  isPrivate: boolean;
}

/** The options that were given on the command line. */
export interface ServeFlags {
  serve: ServeOptions;
  model: ModelOptions;
}

/** A flag beats the file. */
export function settingsFrom(config: Config | undefined, { serve, model }: ServeFlags): Settings {
  return toSettings({ ...config?.serve, ...serve }, { ...config?.ask, ...model }, config?.messages ?? {}, process.env);
}

export function toSettings(
  options: ServeOptions,
  model: ModelOptions,
  messages: OwnerMessages,
  environment: NodeJS.ProcessEnv,
): Settings {
  const threads = Math.min(USUAL_THREADS.most, Math.max(USUAL_THREADS.least, availableParallelism()));
  const signIn = toSignInSettings(options, environment);
  const hasNames = signIn.oidc !== null || signIn.proxy !== null;
  const given = { ...SERVE_DEFAULTS, threads, allowHost: [], trustProxy: [], filePermissions: hasNames, ...options };
  const { host, publicUrl, refresh } = given;
  const accessToken = environment.ITSY_ACCESS_TOKEN?.trim() || null;
  const isPrivate = hasNames || accessToken !== null;
  if (!isLoopback(host.toLowerCase()) && !options.public && !isPrivate)
    refuseUsage(
      `on ${host} anyone who can reach this machine could read every page; set ITSY_ACCESS_TOKEN, or give --oidc-issuer, --user-header or --public`,
    );
  // A mistake in the model's options is reported now, and not to the first visitor who asks.
  toModel(model);
  return {
    ...given,
    ...signIn,
    host: host.replace(/^\[|\]$/g, ""),
    publicUrl: publicUrl === undefined ? null : new URL(publicUrl.replace(/\/*$/, "/")),
    cors: (options.cors ?? []).map((origin) => (origin === "*" ? origin : new URL(origin).origin)),
    model,
    messages,
    refresh: refresh ?? null,
    keepSearchesMs: parseDuration(given.keepSearches),
    adminToken: environment.ITSY_ADMIN_TOKEN?.trim() || null,
    accessToken,
    isPrivate,
  };
}

/** Windows keeps access in lists, and reports every file as readable by all. */
export function checkFilePermissions(
  { filePermissions }: Settings,
  sources: readonly Pick<Source, "kind">[],
  platform: NodeJS.Platform,
): void {
  if (filePermissions && platform === "win32" && sources.some(({ kind }) => kind === "folder"))
    refuseUsage(
      "itsy cannot read who may open a file on Windows; give --no-file-permissions, and guard folders with --readers or [[restrict]]",
    );
}

/** The greater first. */
export const USER_ROLES = ["owner", "visitor"] as const;
export type UserRole = (typeof USER_ROLES)[number];

export function tokenFor({ adminToken, accessToken }: Settings, role: UserRole): string | null {
  return role === "owner" ? adminToken : accessToken;
}
