import { expect, test } from "vitest";
import { rulesIn } from "./broken-config.ts";

test.each([
  ['[[restrict]]\nmatch = "/hr/**"\nreaders = ["group:hr"]\n[search]\nlimit = ', "/hr/**", ["group:hr"]],
  ['[[restrict]]\r\nmatch = "/hr/**" # HR\r\nreaders = ["group:hr"', "/hr/**", []],
  ['[restrict]\nmatch = ["/hr/**"]\nreader = "group:hr"', "/hr/**", []],
  ["[[Restrictions]]\npath = “/hr/**”", "/hr/**", []],
  ['[[restrict\nmatch = hr/**\nreaders = ["hr"]', "*hr/**", []],
  ['[search]\nmatch = "all"\n[serve]\nmatch = "/hr/**"', "/hr/**", []],
])("%j restricts %s", (text, match, readers) => {
  expect(rulesIn(text)).toEqual({ restrictions: [{ match, readers }], sources: [] });
});

test("a source whose readers cannot be read admits nobody, and the others are left alone", () => {
  const text = '[[source]]\nseed = "https://a.example/"\n[[source]]\nseed = "https://b.example/"\nreaders = [group:hr]';
  expect(rulesIn(text).sources).toEqual([{ seed: "https://b.example/", options: { readers: [] } }]);
});
