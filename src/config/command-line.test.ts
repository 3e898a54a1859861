import fc from "fast-check";
import { expect, test } from "vitest";
import { isPlainCommand, wordsOfCommand } from "./command-line.ts";

test("quoted words come back as they were", () => {
  const word = fc.string({ unit: fc.constantFrom(..."a é\\$|;&<>'\"\n{}") });
  const quoted = (text) => `'${text.replaceAll("'", `'"'"'`)}'`;
  fc.assert(
    fc.property(fc.array(word), (words) => {
      const command = ["run", ...words.map(quoted)].join(" ");
      expect([isPlainCommand(command), wordsOfCommand(command)]).toEqual([true, ["run", ...words]]);
    }),
    { numRuns: 200 },
  );
});
