import { createHash, timingSafeEqual } from "node:crypto";
import type { Settings } from "../settings.ts";

/** The greater first. */
export const ROLES = ["owner", "visitor"] as const;
export type Role = (typeof ROLES)[number];

export function tokenFor({ adminToken, accessToken }: Settings, role: Role): string | null {
  return role === "owner" ? adminToken : accessToken;
}

export function roleOfToken(settings: Settings, given: string): Role | undefined {
  return ROLES.find((role) => {
    const token = tokenFor(settings, role);
    return token !== null && isSame(given.trim(), token);
  });
}

/** It takes the same time wherever the two differ, and whatever their lengths. */
function isSame(a: string, b: string): boolean {
  const digestOf = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digestOf(a), digestOf(b));
}
