import fc from "fast-check";
import { DomUtils, parseDocument } from "htmlparser2";
import { expect, test } from "vitest";
import { html } from "../src/server/views/html.ts";
import { safeMarkup } from "../src/server/views/safe-markup.ts";
import { folderOf } from "./support/folder.ts";
import { gif } from "./support/pictures.ts";
import { serveSite, startServer } from "./support/server.ts";
import { page, typed } from "./support/site.ts";

const copyOf = async ({ ask }, url) => (await ask(`/copy?${new URLSearchParams({ url })}`)).text;
const articleOf = (text) => /<article.*<\/article>/s.exec(text)[0];

test("Markdown from the web is laid out in its own encoding, and a web page keeps its lists and levels", async () => {
  const notes = Buffer.from(
    "# Th\xe9\r\n\r\n2. [Pots](pots#clay) ![Leaf](/leaf.png) [Disk](file:///notes.md)\r\n",
    "latin1",
  );
  const server = await serveSite({
    "/notes.md": typed("text/markdown; charset=iso-8859-1", notes),
    "/pots": page("Pots", "<h3>Clay</h3><ol><li>Warm<ul><li>slowly</ul><li>Fill</ol><ul><li>Done</ul>"),
  });
  const { site } = server;
  const copy = articleOf(await copyOf(server, site.url("/notes.md")));
  expect(copy).toMatch(/Thé<\/h1>\s*<ol start="2"/);
  expect(copy.match(/(?<=href="|src=")[^"]*/g)).toEqual([site.url("/pots#clay"), site.url("/leaf.png")]);
  expect(articleOf(await copyOf(server, site.url("/pots"))).replace(/ \w+="[^"]*"|<\/?p\b[^>]*>/g, "")).toContain(
    "<h3>Clay</h3><ol><li>Warm<ul><li>slowly</li></ul></li><li>Fill</li></ol><ul><li>Done</li></ul>",
  );
});

test("a Markdown file's links and pictures work whatever their names, and a new secret is not shown", async () => {
  const folder = await folderOf({
    "a #1.md": "# A\n\n![x](<thé 100%25 [1].gif>) [next](b%20c)",
    "thé 100% [1].gif": gif(90, 90),
    "b c.md": "# Second",
  });
  const server = await startServer([folder.root]);
  await server.settled();
  const links = articleOf(await copyOf(server, folder.url("a #1.md"))).match(/(?<=href="\.|src="\.)[^"]*/g);
  const [picture, next] = await Promise.all(links.map((link) => server.ask(link)));
  expect([picture.headers["content-type"], articleOf(next.text)]).toEqual([
    "image/gif",
    expect.stringContaining("Second"),
  ]);

  const key = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\n".repeat(20);
  folder.write("b c.md", `-----BEGIN PRIVATE KEY-----\n${key}-----END PRIVATE KEY-----\n`);
  expect(articleOf(await copyOf(server, folder.url("b c.md")))).toMatch(/^[^M]*Second<\/h1><\/article>$/);
});

test("no markup gets an active element or attribute past the list of harmless ones", () => {
  const pieces = fc.constantFrom(
    ...`<script> </script> <svg> <math> <style> <p\tonclick=x> <a\thref=x\tname='"><x'> </a> <img\tsrc=x\tonerror=x\talt='"'>
      <td\tstyle=color:red\talign='"'> <ol\tstart='1"x'> <base\thref=x> <meta> <form> <xmp> <!-- --> <![CDATA[ &lt;x&gt; " <`.split(
      /[ \n]+/,
    ),
  );
  const rules = { link: (_, content) => content, picture: () => "a.png", prose: (text) => text };
  fc.assert(
    fc.property(fc.string({ unit: pieces, maxLength: 20, size: "max" }), (markup) => {
      const sent = html`${safeMarkup(parseDocument(markup).children, rules)}`.toString();
      for (const { name, attribs } of DomUtils.findAll(() => true, parseDocument(sent).children))
        expect([name, ...Object.keys(attribs)].join(" ")).toMatch(/^(?:p|span|img|td|ol)(?: (?:id|dir|src|alt))*$/);
    }),
    { numRuns: 500 },
  );
});
