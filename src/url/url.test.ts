import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isLoopback, isPrivateAddress } from "./address.ts";
import { globTest } from "./glob.ts";
import { normalizeUrl } from "./normalize.ts";
import { folderOf, scopeTest } from "./scope.ts";
import { isActionText, isActionUrl, looksBinary, trapReason } from "./shape.ts";

describe("normalizeUrl", () => {
  test.each([
    ["HTTP://Example.COM:80/a/./b/../c#top", "http://example.com/a/c"],
    ["https://example.com", "https://example.com/"],
    ["https://example.com/%7euser/%c3%a9?", "https://example.com/~user/%C3%A9"],
    ["https://example.com/a%2Fb", "https://example.com/a%2Fb"],
    ["https://bücher.example/é", "https://xn--bcher-kva.example/%C3%A9"],
    ["https://user:secret@example.com/", "https://example.com/"],
    ["https://example.com/?b=2&utm_source=x&a=1&fbclid=y", "https://example.com/?b=2&a=1"],
    ["https://example.com/a;jsessionid=0AB1?PHPSESSID=x", "https://example.com/a"],
    ["https://example.com/?sid=3f2a9c0d1e4b5a6f7c8d", "https://example.com/"],
    [
      "https://example.com/?sid=42&session=opening-keynote-and-welcome",
      "https://example.com/?sid=42&session=opening-keynote-and-welcome",
    ],
    ["http://0x7f.1/", "http://127.0.0.1/"],
    ["mailto:a@example.com", null],
    ["file:///etc/passwd", null],
    ["http://[bad", null],
  ])("%s", (href, expected) => expect(normalizeUrl(href)).toBe(expected));

  test("a normal URL stays as it is", () => {
    const piece = fc.constantFrom(
      "/",
      "%",
      "%2e",
      "%2F",
      "%41",
      "4",
      "1",
      ".",
      "..",
      "?",
      "&",
      "=",
      ";",
      "a",
      "é",
      " ",
      "utm_x",
      "%75tm_x=",
      "#",
    );
    fc.assert(
      fc.property(fc.string({ unit: piece, maxLength: 12 }), (path) => {
        const once = normalizeUrl(`https://example.com/${path}`);
        expect(normalizeUrl(once)).toBe(once);
      }),
      { numRuns: 3000 },
    );
  });
});

test.each([
  ["/blog/**", "https://a.example/blog/2020/x", true],
  ["/blog/**", "https://a.example/docs/blog/x", false],
  ["/docs/**/old", "https://a.example/docs/old", true],
  ["*.pdf", "https://a.example/x/y.pdf", true],
  ["*?sort=*", "https://a.example/list?sort=name", true],
  ["*?sort=*", "https://a.example/resort=1", false],
  ["/café/*", "https://a.example/caf%C3%A9/menu", true],
  ["https://*.example/**", "https://b.example/", true],
])("the glob %s on %s", (glob, url, expected) => expect(globTest([glob])(url)).toBe(expected));

test("a seed without a slash is a folder only if it links under itself", () => {
  expect(folderOf("https://a.example/docs", ["https://a.example/docs/intro"])).toBe("https://a.example/docs/");
  expect(folderOf("https://a.example/docs", ["https://a.example/docs-old/", "https://a.example/docs?page=2"])).toBe(
    "https://a.example/",
  );
});

test.each([
  ["path", "http://www.example.co.uk/docs/a", true],
  ["path", "https://www.example.co.uk/docs", true],
  ["path", "https://www.example.co.uk/docs-old/", false],
  ["host", "https://www.example.co.uk/blog", true],
  ["host", "https://www.example.co.uk:8443/docs/", false],
  ["domain", "https://wiki.example.co.uk/", true],
  ["domain", "https://notexample.co.uk/", false],
])("%s scope and %s", (kind, url, expected) =>
  expect(scopeTest(kind, "https://www.example.co.uk/docs/")(url)).toBe(expected),
);

test("sites on a shared host are not one domain", () => {
  expect(scopeTest("domain", "https://one.github.io/")("https://two.github.io/")).toBe(false);
});

test("every address but a public one is private", () => {
  const hidden = [
    "127.0.0.1",
    "10.1.2.3",
    "172.16.0.1",
    "192.168.1.1",
    "169.254.1.1",
    "100.64.0.1",
    "0.0.0.0",
    "[::1]",
    "[fe80::1]",
    "[fd00::1]",
  ];
  const disguised = ["[::ffff:10.0.0.1]", "64:ff9b::a00:1", "[::]", "[::7f00:1]", "localhost", "app.localhost"];
  expect([...hidden, ...disguised].filter((host) => !isPrivateAddress(host))).toEqual([]);
  expect(
    ["93.184.216.34", "[2606:2800:220:1::1]", "64:ff9b::5db8:d822", "example.com"].filter(isPrivateAddress),
  ).toEqual([]);
  expect(["127.0.0.2", "[::1]", "10.0.0.1"].map(isLoopback)).toEqual([true, true, false]);
});

test("a run of segments may repeat three times and no more", () => {
  const isTrap = (path) => trapReason(`https://a.example${path}`) !== null;
  expect(
    ["/a/b/a/b/a/b/", "/a/b/a/b/a/b/a/b/", "/x/x/x/x", "/x/1/x/2/x/3/x/4", "/?a=1&a=1&a=1&a=1"].map(isTrap),
  ).toEqual([false, true, true, false, true]);
});

test("links that log out or delete are told from pages about it", () => {
  const isAction = ([path, text = ""]) => isActionUrl(`https://a.example${path}`) || isActionText(text);
  const actions = [
    ["/logout"],
    ["/user/sign_out"],
    ["/w?title=Special:UserLogout"],
    ["/p/7/delete"],
    ["/i.php?action=delete&id=7"],
    ["/x", "Log out"],
  ];
  expect(actions.filter((link) => !isAction(link))).toEqual([]);
  expect(
    [["/how-to-delete-a-branch"], ["/blog/outings"], ["/deleted-scenes"], ["/x", "Remove a stain from wool"]].filter(
      isAction,
    ),
  ).toEqual([]);
});

test("a wiki's page about a picture is not taken for the picture", () => {
  expect(
    ["/a.PNG", "/wiki/File:Map.png", "/package/three.js"].map((path) => looksBinary(`https://a.example${path}`)),
  ).toEqual([true, false, false]);
});
