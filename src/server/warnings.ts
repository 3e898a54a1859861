import { LRUCache } from "lru-cache";
import { shorten } from "../document/plain-text.ts";

const REPEAT_AFTER_MS = 10 * 60_000;
const MAX_REMEMBERED = 1000;
/** A line may list a visitor's groups, of which there can be hundreds. */
const MAX_LENGTH = 1000;

/** For what would otherwise be written with every request. */
export function withoutRepeats(notify: (message: string) => void): (message: string) => void {
  const recent = new LRUCache<string, true>({ max: MAX_REMEMBERED, ttl: REPEAT_AFTER_MS });
  return (message) => {
    const line = shorten(message, MAX_LENGTH);
    if (recent.has(line)) return;
    recent.set(line, true);
    notify(line);
  };
}
