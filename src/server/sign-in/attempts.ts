// A sign-in that is under way at the provider. It is kept in a cookie alone, so it may end on any server, and one that is
// given up leaves nothing behind. Each has its own cookie, as several tabs may be signing in at once.
import type { FastifyRequest } from "fastify";
import type { Settings } from "../settings.ts";
import { type CookieKind, cookieOf, hashOf, newSecret, readCookie } from "./cookies.ts";

export const CALLBACK_PATH = "sign-in/callback";
export const SIGNED_OUT_PATH = "signed-out";

const ATTEMPT_SECONDS = 15 * 60;
/** A browser drops a cookie of over 4 KB, and nginx refuses a response with that much in its headers. */
const MAX_NEXT_LENGTH = 1500;

export interface Attempt {
  /** PKCE's secret. The state and the nonce are hashes of it. */
  verifier: string;
  state: string;
  nonce: string;
  /** The path to go on to. */
  next: string;
}

export function newAttempt(next: string): Attempt {
  return attemptOf(newSecret(), next.length > MAX_NEXT_LENGTH ? "" : next);
}

/** The attempt that this browser started with `state`, if any. */
export function findAttempt(request: FastifyRequest, state: string): Attempt | null {
  const [verifier, next] = readCookie(request, kindOf(state).name)?.split(".") ?? [];
  if (next === undefined) return null;
  const attempt = attemptOf(verifier, Buffer.from(next, "base64url").toString());
  return attempt.state === state ? attempt : null;
}

export function attemptCookie(settings: Settings, request: FastifyRequest, { verifier, state, next }: Attempt): string {
  return cookieOf(settings, request, kindOf(state), `${verifier}.${Buffer.from(next).toString("base64url")}`);
}

export function clearedAttemptCookie(settings: Settings, request: FastifyRequest, { state }: Attempt): string {
  return cookieOf(settings, request, kindOf(state), null);
}

/** `path` if it stays under this server's root when it is put after it, and otherwise the root. */
export function ownPath(path: string): string {
  const root = "http://localhost/root/";
  return /^(?![/\\])[!-~]*$/.test(path) && URL.parse(root + path)?.href.startsWith(root) ? path : "";
}

function attemptOf(verifier: string, next: string): Attempt {
  return { verifier, state: hashOf(`state ${verifier}`), nonce: hashOf(`nonce ${verifier}`), next: ownPath(next) };
}

function kindOf(state: string): CookieKind {
  return { name: `itsy-sign-in-${state.slice(0, 8)}`, seconds: ATTEMPT_SECONDS, sameSite: "lax", path: CALLBACK_PATH };
}
