// The `[[restrict]]` rules of `itsy.toml`, as the database remembers them for a process that has no such file.
import { ItsyError } from "../base/errors.ts";
import type { Config, Restriction } from "../config/option-types.ts";
import type { StoredRestrictions } from "../storage/access.ts";
import type { Store } from "../storage/store.ts";

/** Only the file that the stored rules came from, or one that has the key `restrict`, replaces them. */
function replaces(config: Config, stored: StoredRestrictions | undefined): boolean {
  return config.restrictions !== undefined || stored?.config === config.absolutePath;
}

export async function restrictionsUnder(store: Store, config: Config | undefined): Promise<Restriction[]> {
  const stored = await store.access.restrictions();
  return config && replaces(config, stored) ? (config.restrictions ?? []) : JSON.parse(stored?.rules ?? "[]");
}

export async function hasNewRestrictions(store: Store, config: Config): Promise<boolean> {
  const stored = await store.access.restrictions();
  return replaces(config, stored) && JSON.stringify(config.restrictions ?? []) !== (stored?.rules ?? "[]");
}

/** Stores the file's `[[restrict]]` rules, so that a command which is run without that file opens nothing. */
export async function rememberRestrictions(store: Store, config: Config): Promise<void> {
  if (!(await hasNewRestrictions(store, config))) return;
  const { restrictions = [], absolutePath } = config;
  // A database that cannot be written is still searched under the file's rules.
  await store.access
    .saveRestrictions({ config: absolutePath, rules: JSON.stringify(restrictions) })
    .catch((error) => error instanceof ItsyError || Promise.reject(error));
}
