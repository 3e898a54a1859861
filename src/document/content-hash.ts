import { hash } from "node:crypto";

export function contentHash(...parts: (string | Uint8Array)[]): string {
  const whole = parts.length === 1 ? parts[0] : Buffer.concat(parts.map((part) => Buffer.from(part)));
  return hash("sha1", whole, "base64url").slice(0, 16);
}
