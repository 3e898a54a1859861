// Checks the options of signing in against each other.
import { refuseUsage } from "../../base/errors.ts";
import { flagOf, parseDuration, SERVE_DEFAULTS } from "../../config/defaults.ts";
import type { ServeOptions, SignInOptions } from "../../config/option-types.ts";
import { isLoopback } from "../../url/address.ts";
import { isPublicProvider } from "./public-providers.ts";

export interface OidcSettings {
  issuer: URL;
  clientId: string;
  secret: string;
  /** Null leaves them to what the provider offers. */
  scopes: string[] | null;
  userClaims: string[];
  groupsClaim: string;
  recheckMs: number;
  sessionMs: number;
}

export interface ProxySettings {
  userHeader: string;
  groupsHeader: string | null;
  groupsSeparator: string;
  signOutUrl: string | null;
}

export interface SignInSettings {
  oidc: OidcSettings | null;
  proxy: ProxySettings | null;
  /** If there are none, everyone who signs in gets in. */
  visitors: string[];
  owners: string[];
}

export function toSignInSettings(options: ServeOptions, environment: NodeJS.ProcessEnv): SignInSettings {
  const { visitors = [], owners = [] } = options;
  if (options.oidcIssuer !== undefined && options.userHeader !== undefined)
    refuseUsage("give --oidc-issuer or --user-header, not both: either itsy signs visitors in, or a proxy does");
  if (options.visitors?.length === 0)
    refuseUsage("visitors is an empty list; name someone, or leave it out to let in all");
  const oidc = toOidcSettings(options, environment);
  const proxy = toProxySettings(options);
  if (oidc && visitors.length === 0 && isPublicProvider(oidc.issuer))
    refuseUsage(
      `anyone can make an account at ${oidc.issuer.host}; say who may get in, as in --visitors 'user:*@example.com'`,
    );
  if (visitors.length > 0 && !oidc && !proxy)
    refuseUsage("--visitors needs visitors to have names; give --oidc-issuer or --user-header");
  return { oidc, proxy, visitors, owners };
}

function toOidcSettings(options: ServeOptions, environment: NodeJS.ProcessEnv): OidcSettings | null {
  const { oidcIssuer, oidcClientId: clientId, oidcScopes, oidcUserClaim = [] } = options;
  const { oidcGroupsClaim, oidcRecheck, oidcSession } = { ...SERVE_DEFAULTS, ...options };
  refuseWithout(options, "oidcIssuer", [
    "oidcClientId",
    "oidcScopes",
    "oidcUserClaim",
    "oidcGroupsClaim",
    "oidcRecheck",
    "oidcSession",
  ]);
  if (oidcIssuer === undefined) return null;
  // Providers show their metadata's address more readily than their issuer.
  const issuer = new URL(oidcIssuer.replace(/\/\.well-known\/openid-configuration\/?$/, ""));
  const secret = environment.ITSY_OIDC_SECRET?.trim();
  if (issuer.protocol === "http:" && !isLoopback(issuer.hostname))
    refuseUsage("--oidc-issuer must start with https://, unless the provider is on this machine");
  if (clientId === undefined) return refuseUsage("--oidc-issuer needs --oidc-client-id");
  if (!secret) return refuseUsage("--oidc-issuer needs the client's secret in the variable ITSY_OIDC_SECRET");
  return {
    issuer,
    clientId,
    secret,
    scopes: oidcScopes?.match(/[^\s,]+/g) ?? null,
    userClaims: oidcUserClaim.length > 0 ? oidcUserClaim : ["email"],
    groupsClaim: oidcGroupsClaim,
    recheckMs: parseDuration(oidcRecheck),
    sessionMs: Math.ceil(parseDuration(oidcSession)),
  };
}

function toProxySettings(options: ServeOptions): ProxySettings | null {
  const { userHeader, groupsHeader = null, signOutUrl = null, trustProxy = [] } = options;
  refuseWithout(options, "userHeader", ["groupsHeader", "signOutUrl"]);
  refuseWithout(options, "groupsHeader", ["groupsSeparator"]);
  if (userHeader === undefined) return null;
  if (trustProxy.length === 0)
    refuseUsage(`anyone can send ${userHeader}; give the proxy's address with --trust-proxy, such as 127.0.0.1`);
  const { groupsSeparator = SERVE_DEFAULTS.groupsSeparator } = options;
  return { userHeader, groupsHeader, groupsSeparator, signOutUrl };
}

/** An option that had no effect would leave its owner believing that the server is shut. */
function refuseWithout(options: SignInOptions, needed: keyof SignInOptions, dependents: (keyof SignInOptions)[]): void {
  const given = dependents.find((name) => options[name] !== undefined);
  if (given && options[needed] === undefined) refuseUsage(`--${flagOf(given)} needs --${flagOf(needed)}`);
}
