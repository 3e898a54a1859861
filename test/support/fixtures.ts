import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

/** The bytes of a file that an earlier release wrote. `test/upgrade.test.ts` says what each holds. */
export const fixture = (name) => gunzipSync(readFileSync(new URL(`../fixtures/${name}.gz`, import.meta.url)));
