// What a server with a provider does when it starts.
import { AccountSessionStore } from "../../storage/account-sessions.ts";
import type { SessionDatabase } from "../../storage/session-database.ts";
import type { Settings } from "../settings.ts";
import { AccountSessions } from "./account-sessions.ts";
import { CALLBACK_PATH, SIGNED_OUT_PATH } from "./attempts.ts";
import type { OidcSettings } from "./settings.ts";

/** Other servers never load the provider's client. */
export async function openAccounts(
  settings: OidcSettings,
  db: SessionDatabase,
  warn: (message: string) => void,
): Promise<AccountSessions> {
  const { Provider } = await import("./provider.ts");
  return new AccountSessions(settings, new Provider(settings, warn), new AccountSessionStore(db));
}

/** `url` is where the server listens. */
export function oidcNotices({ publicUrl, visitors }: Settings, url: string): string[] {
  const base = publicUrl?.href ?? `${url}/`;
  const uris = `The provider must allow the redirect URI ${base}${CALLBACK_PATH}, and ${base}${SIGNED_OUT_PATH} after a sign-out.`;
  return visitors.length > 0 ? [uris] : [uris, "Every account at the provider gets in. --visitors can narrow that."];
}
