// A database may come from a stranger, and name any server. So the key goes only to a server that its holder has named.

import { scryptSync } from "node:crypto";

export const embedKey = (): string | undefined => process.env.ITSY_EMBED_KEY?.trim() || undefined;

/** Only the key's holder can make this for a URL. It is a slow hash, as whoever has the database can try to guess the key. */
export const hashKey = (key: string, url: string): string => scryptSync(key, url, 16).toString("base64");
