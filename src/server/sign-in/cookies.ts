import { createHash, randomBytes } from "node:crypto";
import { parseCookie, stringifySetCookie } from "cookie";
import type { FastifyRequest } from "fastify";
import { baseUrlOf } from "../context.ts";
import type { Settings } from "../settings.ts";

export interface CookieKind {
  name: string;
  seconds: number;
  sameSite: "lax" | "strict";
  /** From the server's root. */
  path?: string;
}

export function readCookie(request: FastifyRequest, name: string): string | undefined {
  return parseCookie(request.headers.cookie ?? "")[name] || undefined;
}

/** The value of a Set-Cookie header. With no `value`, it clears the cookie. */
export function cookieOf(settings: Settings, request: FastifyRequest, kind: CookieKind, value: string | null): string {
  return stringifySetCookie({
    name: kind.name,
    value: value ?? "",
    maxAge: value === null ? 0 : kind.seconds,
    path: (settings.publicUrl?.pathname ?? "/") + (kind.path ?? ""),
    httpOnly: true,
    sameSite: kind.sameSite,
    secure: baseUrlOf(settings, request).startsWith("https:"),
  });
}

export function newSecret(): string {
  return randomBytes(32).toString("base64url");
}

export function hashOf(secret: string): string {
  return createHash("sha256").update(secret).digest("base64url");
}
