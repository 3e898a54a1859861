// All that is said to an OpenID Connect provider.
import * as client from "openid-client";
import { messageOf } from "../../base/errors.ts";
import type { Attempt } from "./attempts.ts";
import type { Person } from "./caller.ts";
import { type Claims, needsUserinfo, readClaims } from "./claims.ts";
import { SignInProblem } from "./problems.ts";
import type { OidcSettings } from "./settings.ts";

const TIMEOUT_SECONDS = 5;
/** With hundreds of groups, an ID token does not fit in a URL. The provider then asks whether to sign out. */
const MAX_HINT_LENGTH = 3000;

/** What the provider last said of someone. */
export interface Account extends Person {
  subject: string;
  refreshToken?: string;
  /** The ID token, which tells the provider whom to sign out. */
  signOutHint?: string;
}

type Tokens = client.TokenEndpointResponse & client.TokenEndpointResponseHelpers;

/** Its methods log the cause of a failure, and throw a `SignInProblem`. */
export class Provider {
  readonly #settings: OidcSettings;
  readonly #warn: (message: string) => void;
  /** A provider does not tell which of the two ways a client was registered with. The one that last worked is first. */
  #waysToSendSecret = [client.ClientSecretBasic, client.ClientSecretPost];
  #configuration?: client.Configuration;
  #discovering?: Promise<client.Configuration>;

  constructor(settings: OidcSettings, warn: (message: string) => void) {
    this.#settings = settings;
    this.#warn = warn;
  }

  /** Reads the provider's metadata anew. That also shows that it is up, before a browser is sent there. */
  discover(): Promise<client.Configuration> {
    this.#discovering ??= this.#fetchConfiguration().finally(() => (this.#discovering = undefined));
    return this.#discovering;
  }

  async authorizationUrl({ verifier, state, nonce }: Attempt, redirectUri: string): Promise<URL> {
    const configuration = await this.discover();
    // Some providers refuse a scope that they do not know.
    const hasGroupsScope = configuration.serverMetadata().scopes_supported?.includes("groups");
    const scopes = this.#settings.scopes ?? ["email", "profile", ...(hasGroupsScope ? ["groups"] : [])];
    return client.buildAuthorizationUrl(configuration, {
      redirect_uri: redirectUri,
      scope: [...new Set(["openid", ...scopes])].join(" "),
      code_challenge: await client.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
      state,
      nonce,
    });
  }

  /** `callback` is the whole URL that the provider sent the browser to. */
  async signIn({ verifier, state, nonce }: Attempt, callback: URL): Promise<Account> {
    const checks = { pkceCodeVerifier: verifier, expectedState: state, expectedNonce: nonce };
    const tokens = await this.#grant("a sign-in failed", (configuration) =>
      client.authorizationCodeGrant(configuration, callback, checks),
    );
    // With a nonce to check, the library has made sure that there is an ID token.
    return this.#accountOf(tokens, (tokens.claims() as client.IDToken).sub);
  }

  /** Null if the provider no longer vouches for the account. */
  async refresh(account: Account, refreshToken: string): Promise<Account | null> {
    try {
      const tokens = await this.#grant(`the session of ${account.name} was not renewed`, (configuration) =>
        client.refreshTokenGrant(configuration, refreshToken),
      );
      const { sub = account.subject } = tokens.claims() ?? {};
      return sub === account.subject ? await this.#accountOf(tokens, sub, account) : null;
    } catch (error) {
      if (error instanceof SignInProblem && error.kind === "sign-in-failed") return null;
      throw error;
    }
  }

  /** Null if the provider has no such page, or is down. */
  async endSessionUrl({ signOutHint }: Account, returnTo: string): Promise<URL | null> {
    const configuration = await this.discover().catch(() => null);
    if (!configuration?.serverMetadata().end_session_endpoint) return null;
    const hint: Record<string, string> = signOutHint ? { id_token_hint: signOutHint } : {};
    return client.buildEndSessionUrl(configuration, { post_logout_redirect_uri: returnTo, ...hint });
  }

  async #fetchConfiguration(): Promise<client.Configuration> {
    const { issuer, clientId, secret } = this.#settings;
    const authenticate: client.ClientAuth = (...request) => this.#waysToSendSecret[0](secret)(...request);
    const options = {
      timeout: TIMEOUT_SECONDS,
      execute: issuer.protocol === "http:" ? [client.allowInsecureRequests] : [],
    };
    try {
      this.#configuration = await client.discovery(issuer, clientId, undefined, authenticate, options);
      return this.#configuration;
    } catch (error) {
      this.#warn(`nobody can sign in, as the metadata of ${issuer.href} cannot be read: ${causeOf(error)}`);
      throw new SignInProblem("provider-down");
    }
  }

  /** `failure` starts the line in the log. */
  async #grant(failure: string, request: (configuration: client.Configuration) => Promise<Tokens>): Promise<Tokens> {
    const configuration = this.#configuration ?? (await this.discover());
    const [first, second] = this.#waysToSendSecret;
    try {
      return await request(configuration).catch((error) => {
        if (!isClientRefused(error)) throw error;
        this.#waysToSendSecret = [second, first];
        return request(configuration);
      });
    } catch (error) {
      const advice = isClientRefused(error) ? "; check --oidc-client-id and ITSY_OIDC_SECRET" : "";
      this.#warn(`${failure}: ${causeOf(error)}${advice}`);
      throw new SignInProblem(isOutage(error) ? "provider-down" : "sign-in-failed");
    }
  }

  /** No name is taken over from `earlier`: a group that the provider does not repeat is lost. */
  async #accountOf(tokens: Tokens, subject: string, earlier?: Account): Promise<Account> {
    const idToken: Claims = tokens.claims() ?? { sub: subject };
    const userinfo = needsUserinfo(this.#settings, idToken) ? await this.#userinfo(tokens, subject) : {};
    const { person, doubts } = readClaims(this.#settings, idToken, userinfo);
    if (String(person.principals) !== String(earlier?.principals) || !earlier)
      for (const doubt of doubts) this.#warn(`${person.name}: ${doubt}`);
    const hint = tokens.id_token ?? earlier?.signOutHint;
    return {
      ...person,
      subject,
      refreshToken: tokens.refresh_token ?? earlier?.refreshToken,
      signOutHint: hint && hint.length <= MAX_HINT_LENGTH ? hint : undefined,
    };
  }

  async #userinfo(tokens: Tokens, subject: string): Promise<Claims | null> {
    const configuration = this.#configuration;
    if (!configuration?.serverMetadata().userinfo_endpoint) return {};
    return client.fetchUserInfo(configuration, tokens.access_token, subject).catch((error) => {
      this.#warn(`the provider's userinfo failed, so only the ID token's claims count: ${causeOf(error)}`);
      return null;
    });
  }
}

/** The status of the provider's response, if the error is about one. */
function statusOf(error: unknown): number | undefined {
  const { status, cause } = error as { status?: number; cause?: unknown };
  return status ?? (cause instanceof Response ? cause.status : undefined);
}

function isClientRefused(error: unknown): boolean {
  return statusOf(error) === 401 || (error instanceof client.ResponseBodyError && error.error === "invalid_client");
}

/** Whether the provider gave no verdict. `fetch` reports a lost connection as a `TypeError`. */
function isOutage(error: unknown): boolean {
  const status = statusOf(error) ?? 0;
  const isTimeout = error instanceof client.ClientError && error.code === "OAUTH_TIMEOUT";
  return error instanceof TypeError || isTimeout || status === 429 || status >= 500;
}

/** The library's own messages are broad. What went wrong is in the provider's answer, or further down the causes. */
function causeOf(error: unknown): string {
  if (error instanceof client.ResponseBodyError || error instanceof client.AuthorizationResponseError)
    return `the provider said ${[error.error, error.error_description].filter(Boolean).join(": ")}`;
  const status = statusOf(error);
  if (status !== undefined) return `${messageOf(error)} (status ${status})`;
  const { cause } = error as Error;
  if (cause instanceof Error) return causeOf(cause);
  const issuer = (cause as { body?: { issuer?: unknown } } | undefined)?.body?.issuer;
  return messageOf(error) + (typeof issuer === "string" ? ` (it calls itself ${issuer})` : "");
}
