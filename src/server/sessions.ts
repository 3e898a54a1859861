import { createHash, createHmac, randomBytes } from "node:crypto";
import { parseCookie, stringifySetCookie } from "cookie";
import type { FastifyRequest } from "fastify";
import { isCluster, type Location } from "../database/location.ts";
import type { SessionStore } from "../storage/sessions.ts";
import { SqliteSessionStore, sessionsPath } from "../storage/sqlite/session-store.ts";
import { baseUrlOf } from "./context.ts";
import { tokenFor, USER_ROLES, type UserRole } from "./guards/access.ts";
import type { Settings } from "./settings.ts";

const SESSION_SECONDS: Record<UserRole, number> = { visitor: 30 * 86_400, owner: 12 * 3600 };

/**
 * Browsers' sessions. A cookie holds a random secret, whose hash is the session's search key, which a widget may be
 * given. The stored id is that key signed with the role's token. So neither a key nor an id gives the cookie away, and a
 * new token ends every session.
 */
export class SessionManager {
  readonly #settings: Settings;
  readonly #store: SessionStore;

  private constructor(settings: Settings, store: SessionStore) {
    this.#settings = settings;
    this.#store = store;
  }

  static async open(
    location: Location,
    settings: Settings,
    notify: (message: string) => void,
  ): Promise<SessionManager> {
    const store = isCluster(location.db)
      ? new (await import("../cluster/postgres/session-store.ts")).PostgresSessionStore(location.db)
      : new SqliteSessionStore(sessionsPath(location.db), notify);
    return new SessionManager(settings, store);
  }

  /** Returns the cookie to set. The session whose cookie that replaces is ended, as nobody could sign out of it. */
  async start(request: FastifyRequest, role: UserRole): Promise<string> {
    await this.#end(request, role);
    const secret = randomBytes(32).toString("base64url");
    await this.#store.add(this.#idOf(role, hashOf(secret)), Date.now() + SESSION_SECONDS[role] * 1000);
    return this.#cookie(request, role, secret, SESSION_SECONDS[role]);
  }

  /** Ends this browser's sessions of both roles, and returns the cookies that clear them. */
  async end(request: FastifyRequest): Promise<string[]> {
    for (const role of USER_ROLES) await this.#end(request, role);
    return USER_ROLES.map((role) => this.#cookie(request, role, "", 0));
  }

  /** The search key of this browser's session in one of `roles`, if it has one. */
  async find(request: FastifyRequest, roles: readonly UserRole[]): Promise<string | undefined> {
    for (const role of roles) {
      const key = searchKeyIn(request, role);
      if (key !== undefined && (await this.#isLive(role, key))) return key;
    }
    return undefined;
  }

  async isSearchKey(key: string): Promise<boolean> {
    return (await this.#isLive("visitor", key)) || this.#isLive("owner", key);
  }

  close(): Promise<void> {
    return this.#store.close();
  }

  async #isLive(role: UserRole, key: string): Promise<boolean> {
    return tokenFor(this.#settings, role) !== null && this.#store.has(this.#idOf(role, key));
  }

  async #end(request: FastifyRequest, role: UserRole): Promise<void> {
    const key = searchKeyIn(request, role);
    if (key !== undefined && (await this.#isLive(role, key))) await this.#store.delete(this.#idOf(role, key));
  }

  #idOf(role: UserRole, key: string): string {
    const token = tokenFor(this.#settings, role) ?? "";
    return createHmac("sha256", token).update(`${role} ${key}`).digest("base64url");
  }

  #cookie(request: FastifyRequest, role: UserRole, value: string, maxAge: number): string {
    return stringifySetCookie({
      name: `itsy-${role}`,
      value,
      maxAge,
      path: this.#settings.publicUrl?.pathname ?? "/",
      httpOnly: true,
      sameSite: role === "owner" ? "strict" : "lax",
      secure: baseUrlOf(this.#settings, request).startsWith("https:"),
    });
  }
}

function searchKeyIn({ headers }: FastifyRequest, role: UserRole): string | undefined {
  const secret = parseCookie(headers.cookie ?? "")[`itsy-${role}`];
  return secret ? hashOf(secret) : undefined;
}

function hashOf(secret: string): string {
  return createHash("sha256").update(secret).digest("base64url");
}
