// Checks the options of signing in against each other.
import { refuseUsage } from "../../base/errors.ts";
import { flagOf, SERVE_DEFAULTS } from "../../config/defaults.ts";
import type { ServeOptions, SignInOptions } from "../../config/option-types.ts";

export interface ProxySettings {
  userHeader: string;
  groupsHeader: string | null;
  groupsSeparator: string;
  signOutUrl: string | null;
}

export interface SignInSettings {
  proxy: ProxySettings | null;
  /** If there are none, everyone who signs in gets in. */
  visitors: string[];
  owners: string[];
}

export function toSignInSettings(options: ServeOptions): SignInSettings {
  const { visitors = [], owners = [] } = options;
  const proxy = toProxySettings(options);
  if (visitors.length > 0 && !proxy)
    refuseUsage("--visitors needs visitors to have names; give --oidc-issuer or --user-header");
  return { proxy, visitors, owners };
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
