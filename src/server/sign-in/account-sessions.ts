// The sessions of those who signed in at the provider. As for the other sessions, a cookie holds a random secret, whose
// hash is the search key. A session's id and its encryption key both derive from that key and the client's secret. So the
// store alone gives away no name or token, and a new client secret ends every session.
import { createHmac } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { entryOf } from "../../base/collections.ts";
import type { AccountSessionStore } from "../../storage/account-sessions.ts";
import { type CookieKind, hashOf, newSecret } from "./cookies.ts";
import type { Account, Provider } from "./provider.ts";
import { seal, unseal } from "./seal.ts";
import type { OidcSettings } from "./settings.ts";

/** Longer than all the requests of a refresh can take. A lock runs out only if its server has died. */
const LOCK_MS = 30_000;
const LOCK_POLL_MS = 25;

interface Session {
  account: Account;
  /** When the provider last vouched for it. */
  checkedAt: number;
}

export class AccountSessions {
  readonly provider: Provider;
  readonly cookie: CookieKind;
  readonly #settings: OidcSettings;
  readonly #store: AccountSessionStore;
  /** By search key. */
  readonly #renewals = new Map<string, Promise<Account | null>>();

  constructor(settings: OidcSettings, provider: Provider, store: AccountSessionStore) {
    this.provider = provider;
    this.cookie = { name: "itsy-account", seconds: Math.ceil(settings.sessionMs / 1000), sameSite: "lax" };
    this.#settings = settings;
    this.#store = store;
  }

  /** Returns the cookie's secret. */
  async start(account: Account): Promise<string> {
    const secret = newSecret();
    const key = hashOf(secret);
    await this.#store.add(this.#idOf(key), this.#seal(key, account), Date.now() + this.#settings.sessionMs);
    return secret;
  }

  /** Asks the provider again if its word is too old. Null if the visitor must sign in again. */
  async find(key: string): Promise<Account | null> {
    const session = await this.#read(key);
    if (!session || this.#isCurrent(session)) return session?.account ?? null;
    return entryOf(this.#renewals, key, () => this.#renew(key).finally(() => this.#renewals.delete(key)));
  }

  /** Returns whose session it was. */
  async end(key: string): Promise<Account | null> {
    const session = await this.#read(key);
    await this.#store.delete(this.#idOf(key));
    return session?.account ?? null;
  }

  /** A provider may take the second use of a refresh token for theft. So one server renews, and the others wait for it. */
  async #renew(key: string): Promise<Account | null> {
    for (; ; await sleep(LOCK_POLL_MS)) {
      const session = await this.#read(key);
      if (!session || this.#isCurrent(session)) return session?.account ?? null;
      const { account, sealed } = session;
      if (account.refreshToken === undefined) return null;
      const id = this.#idOf(key);
      if (!(await this.#store.lock(id, sealed, Date.now() + LOCK_MS))) continue;
      const renewed = await this.provider.refresh(account, account.refreshToken).catch(async (error) => {
        // The session opens nothing during an outage, and goes on after it.
        await this.#store.saveAndUnlock(id, sealed);
        throw error;
      });
      if (renewed) return (await this.#store.saveAndUnlock(id, this.#seal(key, renewed))) ? renewed : null;
      await this.#store.delete(id);
      return null;
    }
  }

  #isCurrent({ checkedAt }: Session): boolean {
    return Date.now() - checkedAt < this.#settings.recheckMs;
  }

  async #read(key: string): Promise<(Session & { sealed: string }) | null> {
    const sealed = await this.#store.get(this.#idOf(key));
    const json = sealed && unseal(sealed, this.#derive("encryption", key));
    return json ? { ...(JSON.parse(json) as Session), sealed } : null;
  }

  #seal(key: string, account: Account): string {
    const session: Session = { account, checkedAt: Date.now() };
    return seal(JSON.stringify(session), this.#derive("encryption", key));
  }

  #idOf(key: string): string {
    return this.#derive("id", key).toString("base64url");
  }

  #derive(purpose: string, key: string): Buffer {
    const { issuer, clientId, secret } = this.#settings;
    return createHmac("sha256", secret).update(`${purpose} ${issuer.href} ${clientId} ${key}`).digest();
  }
}
