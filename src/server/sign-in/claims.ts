// Which names a provider's claims give to a visitor. What is in doubt gives none.
import { principalOf } from "../../config/principals.ts";
import type { Person } from "./caller.ts";
import { principalsOf } from "./names.ts";
import { isPublicProvider } from "./public-providers.ts";
import type { OidcSettings } from "./settings.ts";

export type Claims = Readonly<Record<string, unknown>>;
type ClaimSettings = Pick<OidcSettings, "issuer" | "userClaims" | "groupsClaim">;

/** Whether the ID token leaves out something that userinfo may have. */
export function needsUserinfo({ userClaims, groupsClaim }: ClaimSettings, idToken: Claims): boolean {
  const lacksVerdict = idToken.email !== undefined && isEmailVerified(idToken) === undefined;
  return lacksVerdict || [...userClaims, groupsClaim].some((name) => claimAt(idToken, name) === undefined);
}

/** `userinfo` is null if asking for it failed. `doubts` tell the owner why a name is missing. */
export function readClaims(
  settings: ClaimSettings,
  idToken: Claims,
  userinfo: Claims | null,
): { person: Person; doubts: string[] } {
  const claims = merge(idToken, userinfo);
  const users: string[] = [];
  const doubts: string[] = [];
  for (const claim of settings.userClaims) {
    const [name] = textsOf(claimAt(claims, claim));
    const isAddress = claim === "email" || name?.includes("@");
    if (name === undefined) doubts.push(`the provider sent no "${claim}" claim; see --oidc-user-claim`);
    else if (isAddress && !vouchesFor(settings.issuer, claims, name))
      doubts.push(`user:${name} does not count, as the provider has not verified that address`);
    else users.push(name);
  }
  const groups = claimAt(claims, settings.groupsClaim);
  if (typeof groups !== "string" && !Array.isArray(groups)) doubts.push(whyNoGroups(settings.groupsClaim, claims));
  const [name] = [...users, ...[claims.preferred_username, claims.email, claims.name, claims.sub].flatMap(textsOf)];
  return { person: { name, principals: principalsOf(users, textsOf(groups)) }, doubts };
}

/** The ID token comes first. Userinfo's verdict on an address holds only for the address that it gives itself. */
function merge(idToken: Claims, userinfo: Claims | null): Claims {
  const claims = { ...userinfo, ...idToken };
  if (idToken.email === undefined || isEmailVerified(idToken) !== undefined) return claims;
  const isInDoubt = userinfo === null || (userinfo.email !== undefined && userinfo.email !== idToken.email);
  return isInDoubt ? { ...claims, email_verified: false } : claims;
}

/** Cognito and Apple write the verdict as a text, and Entra ID has a claim of its own for it. */
function isEmailVerified(claims: Claims): boolean | undefined {
  const verdict = claims.email_verified ?? claims.xms_edov ?? undefined;
  return verdict === undefined ? undefined : verdict === true || verdict === "true";
}

function vouchesFor(issuer: URL, claims: Claims, address: string): boolean {
  const isVerified = isEmailVerified(claims);
  // A company's own directory gives out its addresses. At a public provider, an account's holder may type any.
  if (isVerified === undefined) return !isPublicProvider(issuer);
  // A user name that only looks like an address must not pass for one.
  if (!isVerified || principalOf("user", address) !== principalOf("user", String(claims.email))) return false;
  // A private Google account keeps a company's address after its holder has left. The company's own accounts have `hd`.
  return issuer.hostname !== "accounts.google.com" || claims.hd !== undefined || /@gmail\.com$/i.test(address);
}

function whyNoGroups(claim: string, claims: Claims): string {
  const isOverage = claims.hasgroups !== undefined || claimAt(claims, `_claim_names.${claim}`) !== undefined;
  return isOverage
    ? "no groups, as there are too many for the provider's token; have it send only those assigned to this application"
    : `no groups, as the provider sent no list in a "${claim}" claim; see --oidc-groups-claim and --oidc-scopes`;
}

/** A claim's name may hold dots, as a URL does, or be a path such as `realm_access.roles`. */
function claimAt(claims: Claims, name: string): unknown {
  const step = (value: unknown, key: string): unknown =>
    typeof value === "object" && value !== null && Object.hasOwn(value, key) ? (value as Claims)[key] : undefined;
  return step(claims, name) ?? name.split(".").reduce(step, claims) ?? undefined;
}

function textsOf(value: unknown): string[] {
  return [value].flat().filter((item): item is string => typeof item === "string" && item.trim() !== "");
}
