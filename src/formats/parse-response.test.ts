import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { docx, paragraph, read, zip } from "../../test/support/documents.ts";
import { pdf } from "../../test/support/pdf.ts";
import { mayBeReadable, mediaTypeOfName } from "./media-type.ts";

const fileUrl = (path) => pathToFileURL(resolve("/notes", path)).href;

test.each([
  ["READ ME.MD", "text/markdown"],
  ["index.HTM", "text/html"],
  ["README", "text/plain"],
  ["LICENSE-MIT", "text/plain"],
  ["Makefile", "text/x-makefile"],
  ["license-checker.py", "text/x-python"],
  ["photo.jpg", undefined],
  ["constructor", undefined],
  ["pdf", undefined],
])("the media type of %s is %s", (name, type) => {
  expect(mediaTypeOfName(name)).toBe(type);
});

const WORD = docx(paragraph("Tea"));
test.each([
  ["download", "application/pdf", pdf([["Tea"]]), "pdf"],
  ["download", "application/octet-stream", pdf([["Tea"]]), "pdf"],
  ["a.DOCX", "application/zip", WORD, "docx"],
  ["a.docx", "application/octet-stream", WORD, "docx"],
  ["a.md", "text/plain", "Tea", "md"],
  ["a.md", "text/html", "Tea", "html"],
  ["a.html", "text/plain", "<p>Tea", "txt"],
  ["a.php", "text/plain", "Tea", "txt"],
  ["a.php", "", "<html>Tea", "html"],
  ["a.zip", "application/zip", WORD, "zip"],
  ["a.jar", "application/zip", zip({ "a.txt": "Tea" }), "unsupported"],
  ["a.txt", "image/png", "Tea", "unsupported"],
  ["sitemap.xml", "application/octet-stream", "<urlset></urlset>", "sitemap"],
])("%s served as %j is read by label, name or content", async (name, label, body, expected) => {
  const { type, kind } = await read(name, body, { headers: { "content-type": label } });
  expect(type ?? kind).toBe(expected);
});

test.each([
  ['attachment; filename="Tea; menu.docx"', "Tea; menu.docx"],
  ["attachment; filename=a.docx; filename*=UTF-8''Th%C3%A9.docx", "Thé.docx"],
])("a download goes by the name in %s", async (disposition, title) => {
  const headers = { "content-type": "application/octet-stream", "content-disposition": disposition };
  expect(await read("get.php", WORD, { headers })).toMatchObject({ type: "docx", title });
});

test("a zip may be a document only under a document's name", () => {
  const worth = (name) => mayBeReadable(`https://example.com/${name}`, { "content-type": "application/zip" });
  expect([worth("a.epub"), worth("a.zip")]).toEqual([true, false]);
});

test("a file links to files as Node spells them, and to the web", async () => {
  const hrefs = [
    "b%20c.html?x=1#top",
    "../th%c3%a9/~[1].md",
    "%23one.md",
    "a%2Fb",
    "#top",
    "//example.org/a",
    "https://example.org/b",
  ];
  const expected = [
    fileUrl("b c.html"),
    fileUrl("../thé/~[1].md"),
    fileUrl("#one.md"),
    "https://example.org/a",
    "https://example.org/b",
  ];
  const html = hrefs.map((href) => `<a href="${href}">link</a>`).join("");
  const markdown = hrefs.map((href) => `[link](${href})`).join(" ");
  expect((await read("a.html", html, { url: fileUrl("a.html") })).links).toEqual(expected);
  expect((await read("a.md", markdown, { url: fileUrl("a.md") })).links).toEqual(expected);
});

test("a web page never leads to a file", async () => {
  const html = `<base href="file:///notes/"><link rel="canonical" href="a"><meta http-equiv="refresh" content="0; url=b">
    <p>Tea <a href="c">c</a> <a href="file:///notes/d">d</a> <img src="e.png"></p>`;
  expect(await read("a.html", html)).toMatchObject({ links: [], images: [], canonical: null });
  expect(await read("a.md", "[d](file:///notes/d) ![e](file:///notes/e.png)")).toMatchObject({ links: [], images: [] });
});

test("a file's body need not be kept", async () => {
  expect(await read("a.md", "Tea", { keepBody: false })).toMatchObject({ texts: ["Tea"], body: new Uint8Array() });
});

test("a file that is not read still has a name and a type", async () => {
  const url = fileUrl("Été #1.JPG");
  expect(await read("", "", { url, nameOnly: { reason: "unsupported-type", detail: "it is a photo" } })).toMatchObject({
    title: "Été #1.JPG",
    type: "jpg",
    blocks: [],
  });
});

test("a file that lists URLs is a text, and not a sitemap", async () => {
  expect((await read("a.txt", "https://example.com/", { url: fileUrl("a.txt") })).type).toBe("txt");
});
