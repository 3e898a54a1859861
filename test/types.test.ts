import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

test("the package's types need no types of Node or of a dependency", () => {
  const flags = "--ignoreConfig --noEmit --strict --listFiles --module nodenext --target es2022".split(" ");
  const { status, stdout } = spawnSync(
    process.execPath,
    ["node_modules/typescript/bin/tsc", ...flags, "dist/index.d.ts"],
    {
      encoding: "utf8",
    },
  );
  expect(stdout.split("\n").filter((line) => /node_modules|error TS/.test(line) && !/typescript/.test(line))).toEqual(
    [],
  );
  expect(status).toBe(0);
});
