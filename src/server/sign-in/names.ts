import { principalOf } from "../../config/principals.ts";

/** Keycloak writes a group as its path. `/hr` is then `group:hr` too, and `/sales/hr` is `group:sales/hr`. */
export function principalsOf(users: readonly string[], groups: readonly string[]): string[] {
  const hasText = (name: string): boolean => name.trim() !== "";
  const spellings = groups.flatMap((group) => [group, group.trim().replace(/^\//, "")]);
  return [
    ...new Set([
      ...users.filter(hasText).map((user) => principalOf("user", user)),
      ...spellings.filter(hasText).map((group) => principalOf("group", group)),
    ]),
  ];
}
