import { admissionTest } from "../../config/principals.ts";
import type { Caller } from "./caller.ts";
import type { SignInSettings } from "./settings.ts";

export function isOwner({ owners }: SignInSettings, { isAdmin, principals }: Caller): boolean {
  return isAdmin || (owners.length > 0 && admissionTest(principals)(owners));
}

/** `--visitors` is for people. A token is let in, since the owner made it. */
export function isAdmitted({ visitors, owners }: SignInSettings, { name, principals }: Caller): boolean {
  return name === undefined || visitors.length === 0 || admissionTest(principals)([...visitors, ...owners]);
}
