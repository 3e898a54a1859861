import { messageOf } from "../../../base/errors.ts";
import type { Login } from "../../../config/option-types.ts";
import { firstHeader } from "../../../document/headers.ts";
import { parseMediaType } from "../../../formats/media-type.ts";
import { originOf, withoutQuery } from "../../../url/parts.ts";
import { looksLikeLogin } from "../../../url/shape.ts";
import type { ResolvedSource } from "../../resolved-source.ts";
import type { CrawlContext } from "../crawler.ts";
import type { Credentials } from "../net/credentials.ts";
import { FetchFailure } from "../net/failure.ts";
import { exactRedirectOf, type HttpResponse } from "../net/response.ts";
import { formFor, type Landing, refusal, SignInAttempt } from "./sign-in.ts";

/** Some sites answer 404 to those who may not know that a page exists. */
const REFUSING_STATUSES = [401, 403, 404];
/** Sessions may be so short that one ends while a request waits for its turn. */
const MAX_TRIES = 20;
/** After so many sign-ins that changed nothing, that kind of refusal is believed for a while. */
const FUTILE = { count: 2, restMs: 5 * 60_000 };

/** How a site may show that a session has ended: a status, or else a sign-in page. */
type Refusal = number | "sign-in";
export type SessionSetup = Pick<CrawlContext, "fetcher" | "parsers" | "signal"> & {
  onLoginFailed(resolved: ResolvedSource, failure: FetchFailure): void;
};

/** Keeps one source signed in to its site. A page may also be refused for good, which must not cost a sign-in each time. */
export class LoginSession {
  /** Once a sign-in has failed, none is tried again, as that could lock the account. */
  #failure: FetchFailure | undefined;
  readonly #setup: SessionSetup;
  readonly #resolved: ResolvedSource;
  readonly #login: Login;
  /** A page that is known to open with a session and not without. It tells whether the session has ended. */
  #privatePage: string | undefined;
  /** The pages that have turned out to be sign-in forms, without their queries. */
  readonly #formPages = new Set<string>();
  readonly #futile = new Map<Refusal, { count: number; at: number }>();
  /** When the last request was sent that has found the session alive. */
  #confirmedAt = 0;
  /** Sign-ins and checks run one at a time. */
  #busy: Promise<unknown> | undefined;

  constructor(setup: SessionSetup, resolved: ResolvedSource, login: Login) {
    this.#setup = setup;
    this.#resolved = resolved;
    this.#login = login;
    this.#formPages.add(withoutQuery(login.url));
  }

  /** Waits until the source is signed in. Throws a `FetchFailure` if it cannot be. */
  async ready(): Promise<void> {
    this.#busy ??= this.#signIn(true);
    await this.#busy;
    if (this.#failure) throw this.#failure;
  }

  /** Runs `get`, which requests `url`, and runs it again whenever the session turns out to have ended. */
  async fetch(url: string, get: () => Promise<HttpResponse>): Promise<HttpResponse> {
    if (!this.#resolved.credentials.areFor(url)) return get();
    let last: Refusal | null = null;
    for (let tries = 1; ; tries++) {
      await this.ready();
      const used = this.#resolved.credentials;
      const response = await get();
      const refused = url === this.#login.url ? null : await this.#refusalIn({ url, response });
      if (refused === null) {
        if (last !== null) this.#privatePage ??= url;
        return response;
      }
      if (refused === last && this.#privatePage === undefined) {
        this.#futile.set(refused, { count: (this.#futile.get(refused)?.count ?? 0) + 1, at: Date.now() });
        return response;
      }
      if (tries >= MAX_TRIES || !(await this.#renew(used, refused))) return response;
      last = refused;
    }
  }

  /** Signs in again if the session that was `used` may have ended. Returns whether it is over. */
  #renew(used: Credentials, refused: Refusal): Promise<boolean> {
    const refusedAt = performance.now();
    const renew = async (): Promise<boolean> => {
      if (this.#failure || used !== this.#resolved.credentials) return true;
      if (this.#confirmedAt > refusedAt) return false;
      const { count = 0, at = 0 } = this.#futile.get(refused) ?? {};
      if (this.#privatePage === undefined && count >= FUTILE.count && Date.now() - at < FUTILE.restMs) return false;
      const sentAt = performance.now();
      if (this.#privatePage !== undefined && (await this.#opens(this.#privatePage, this.#attemptWith(used)))) {
        this.#confirmedAt = sentAt;
        return false;
      }
      await this.#signIn(false);
      return true;
    };
    const renewed = Promise.resolve(this.#busy).then(renew);
    // A check that gets no answer fails only the page that asked for it.
    this.#busy = renewed.catch(() => {});
    return renewed;
  }

  async #signIn(isFirst: boolean): Promise<void> {
    for (let retries = this.#resolved.options.retries; ; retries--) {
      try {
        // Requests of the old session are still being answered, and their cookies must not reach the new one.
        this.#resolved.credentials = await this.#trySignIn(this.#resolved.credentials.withoutSession(), isFirst);
        return;
      } catch (error) {
        if (!(error instanceof FetchFailure)) throw error;
        if (error.isTransient && retries > 0) continue;
        const message = `signing in${isFirst ? "" : " again"} at ${withoutQuery(this.#login.url)} failed`;
        this.#failure = new FetchFailure("credentials", `${message}: ${messageOf(error)}`);
        this.#setup.onLoginFailed(this.#resolved, this.#failure);
        return;
      }
    }
  }

  async #trySignIn(credentials: Credentials, isFirst: boolean): Promise<Credentials> {
    const { seed } = this.#resolved.source;
    const attempt = this.#attemptWith(credentials);
    const isElsewhere = originOf(seed) !== originOf(this.#login.url);
    const atSeed = isFirst || isElsewhere ? await attempt.open(seed) : null;
    if (atSeed && isFirst && !(await this.#isOpen(seed, atSeed))) this.#privatePage = seed;
    // A sign-in service knows which site asks only if that site has sent the visitor.
    const start = atSeed && isElsewhere && attempt.hasForm(atSeed) ? atSeed : await attempt.open(this.#login.url);
    this.#formPages.add(withoutQuery(start.url));
    const fault = await attempt.submit(start);
    const page = this.#privatePage;
    if (page === undefined ? fault === null : await this.#opens(page, attempt)) return credentials;
    if (fault !== null) throw refusal(fault, "check the login's fields");
    throw refusal(
      `${withoutQuery(page ?? seed)} still does not open`,
      "check its address, the login's fields and the account's rights",
    );
  }

  #attemptWith(credentials: Credentials): SignInAttempt {
    return new SignInAttempt(this.#setup.fetcher, this.#resolved, this.#login, credentials);
  }

  async #opens(url: string, attempt: SignInAttempt): Promise<boolean> {
    return this.#isOpen(url, await attempt.open(url));
  }

  async #isOpen(url: string, landing: Landing): Promise<boolean> {
    const isDiverted = looksLikeLogin(landing.url) && !looksLikeLogin(url);
    return !isDiverted && (await this.#refusalIn(landing)) === null;
  }

  async #refusalIn(landing: Landing): Promise<Refusal | null> {
    const { url, response } = landing;
    if (REFUSING_STATUSES.includes(response.status)) return response.status;
    const target = exactRedirectOf(response, url);
    const isSignIn =
      target === null
        ? await this.#asksToSignIn(landing)
        : this.#formPages.has(withoutQuery(target)) || looksLikeLogin(target);
    return isSignIn ? "sign-in" : null;
  }

  async #asksToSignIn(landing: Landing): Promise<boolean> {
    const { url, response } = landing;
    const { headers, body } = response;
    if (!body || parseMediaType(firstHeader(headers, "content-type")).format !== "html") return false;
    // Most pages of a session say none of this, and need not be parsed twice.
    if (!/password|(?:log|sign).?[io]n/i.test(body.toString("latin1"))) return false;
    if (formFor(landing, Object.keys(this.#login.fields))?.asksPassword) return true;
    const { extractOptions } = this.#resolved;
    const request = { url, headers, body, extractOptions, expectListing: false, keepBody: false };
    const parsed = await this.#setup.parsers.parse(request, this.#setup.signal);
    return "interstitial" in parsed && parsed.interstitial === "login";
  }
}
