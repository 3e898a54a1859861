import { expect, test } from "vitest";
import { failure, read } from "../../../test/support/documents.ts";
import { CYRILLIC, fixture, JAPANESE, WESTERN } from "../../../test/support/mail.ts";

test.each(["format-4.ipynb", "format-3.ipynb"])("%s has its Markdown, code and outputs, and no data", async (name) => {
  expect(await read(name, `\ufeff${fixture(name)}`)).toMatchObject({
    type: "ipynb",
    title: WESTERN[1],
    texts: [
      WESTERN[1],
      CYRILLIC[2],
      "Rainfall",
      "rain = load()\nrain.plot()",
      JAPANESE[2],
      "41.5",
      "KeyError: 'drizzle'",
    ],
  });
});

test("a table is read from its HTML, and Base64 in code is left out", async () => {
  const data = {
    "text/html": ["<style>td { top: 0 }</style><table><tr><td>Leeds</td></tr></table>"],
    "text/plain": "L...",
  };
  const cells = [{ cell_type: "code", source: `logo = "${"QUJD".repeat(100)}"`, outputs: [{ data }] }];
  const headers = { "content-type": "application/json" };
  expect((await read("a.ipynb", JSON.stringify({ cells }), { headers })).texts).toEqual(['logo = ""', "Leeds"]);
});

test("what is no notebook is refused", async () => {
  expect(await read("a.ipynb", '{"cells": [')).toEqual(failure("unreadable", expect.stringContaining("JSON")));
  expect(await read("a.ipynb", "null")).toEqual(failure("unreadable", expect.stringContaining("no cells")));
});
