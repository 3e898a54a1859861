import type { IncomingMessage, Server, ServerResponse } from "node:http";
import type { FastifyBaseLogger, FastifyInstance, FastifyRequest } from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import type { Visitor } from "../config/principals.ts";
import type { Engine } from "../engine.ts";
import type { Overview } from "../reader/reader.ts";
import type { SessionStore } from "../storage/sessions.ts";
import type { TokenStore } from "../storage/tokens.ts";
import type { CrawlJobQueue } from "./jobs/crawl-queue.ts";
import type { RefreshScheduler } from "./jobs/refresh-scheduler.ts";
import type { ChildProcessJobRunner } from "./jobs/runner.ts";
import { acceptedLanguages } from "./languages.ts";
import type { ConfigStatus, Reloader } from "./reloading/reloader.ts";
import type { SearchService } from "./searches.ts";
import type { Settings } from "./settings.ts";
import type { AccountSessions } from "./sign-in/account-sessions.ts";
import { isOwner } from "./sign-in/admission.ts";
import type { Caller } from "./sign-in/caller.ts";
import type { ProxyHeaders } from "./sign-in/proxy-headers.ts";
import type { ViewContext } from "./views/layout.ts";
import { wordingFor } from "./views/wording.ts";

export type App = FastifyInstance<Server, IncomingMessage, ServerResponse, FastifyBaseLogger, ZodTypeProvider>;

/** What the routes work with. When the settings change, the routes are made anew with another. */
export interface Context {
  settings: Settings;
  engine: Engine;
  searches: SearchService;
  sessions: SessionStore;
  tokens: TokenStore;
  accounts: AccountSessions | null;
  proxy: ProxyHeaders | null;
  jobs: ChildProcessJobRunner;
  crawls: CrawlJobQueue;
  refresher: RefreshScheduler;
  reloader: Reloader;
  /** It may be a moment old. */
  overview(): Promise<Overview>;
  onError(error: unknown): void;
  /** Writes a line to the owner's log, unless it was written lately. */
  warn(message: string): void;
}

/** Who may ask for a route: anyone at any rate, anyone at the usual rate, whoever may search, or the owner. */
type Audience = "free" | "anyone" | "visitor" | "owner";

declare module "fastify" {
  interface FastifyContextConfig {
    /** A route that names none is for visitors. */
    audience?: Audience;
    /** Whether it answers a person in HTML, errors too. */
    isPage?: boolean;
    /** Whether a widget may call it with its reader's search key. */
    takesSearchKey?: boolean;
  }

  interface FastifyInstance {
    configStatus(): ConfigStatus;
  }

  interface FastifyRequest {
    /** Null if they are anonymous, or if the route is open to anyone. */
    caller: Caller | null;
    /** Whom the guard has let in. Null if it is the holder of the admin token, who may read every page. */
    visitor: Visitor | null;
  }
}

/** What a path from the server's root is put after, in a link. Without `--public-url` it is relative, and so works under any prefix. */
function rootOf({ publicUrl }: Settings, request: FastifyRequest): string {
  const depth = request.url.split("?", 1)[0].split("/").length - 2;
  return publicUrl?.pathname ?? (depth > 0 ? "../".repeat(depth) : "./");
}

export function viewContextOf(settings: Settings, request: FastifyRequest): ViewContext {
  const wording = wordingFor(settings, acceptedLanguages(request));
  // An error may come before the guard has run.
  const caller = request.caller ?? null;
  const offersAdmin = settings.adminToken !== null || (caller !== null && isOwner(settings, caller));
  return {
    settings,
    wording,
    root: rootOf(settings, request),
    caller,
    offersAdmin,
    configStatus: request.server.configStatus,
  };
}

/** The server's root as a whole URL. */
export function baseUrlOf({ publicUrl }: Settings, request: FastifyRequest): string {
  return publicUrl?.href ?? `${request.protocol === "https" ? "https" : "http"}://${request.headers.host}/`;
}

/** A request that is turned away. The message has the cause and the way out. */
export class HttpError extends Error {
  readonly statusCode: number;

  constructor(statusCode: number, message: string) {
    super(message);
    this.statusCode = statusCode;
  }
}
