import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { folderOf } from "./support/folder.ts";
import { commandIn, crawlSite, found, scratch } from "./support/itsy.ts";
import { CYRILLIC, fixture, WESTERN, withAttachments } from "./support/mail.ts";
import { swellingPdf } from "./support/pdf.ts";
import { startServer } from "./support/server.ts";
import { typed } from "./support/site.ts";

test("a message is found by its people, its date and its attachments, and a hit says which", async () => {
  const { engine, crawl, finds } = await folderOf({
    "a.eml": fixture("attachments.eml"),
    "b.MSG": fixture("cp1251.msg"),
  });
  await crawl();
  expect(await finds("bob@example.org after:2008 before:2010")).toEqual(["a.eml", "b.MSG"]);
  expect(await finds("крыжовник meta.from:Sender@example.com filetype:msg")).toEqual(["b.MSG"]);
  const first = async (query) => (await engine.search(query)).hits[0];
  expect(await first("Петров")).toMatchObject({
    title: CYRILLIC[1],
    sender: `${CYRILLIC[0]} <sender@example.com>`,
    date: "2009-03-03T09:30:00.000Z",
  });
  expect(await first("Grüße Köln")).toMatchObject({ section: null, snippet: WESTERN[2] });
  expect((await first("quorum")).snippet).toBe("The quorum was reached.");
  const sections = {
    арендатор: "Договор аренды.docx",
    quorum: "papers.zip/minutes/june.txt",
    "broken budget": "BrokenBudget2008.docx",
  };
  for (const [query, title] of Object.entries(sections)) expect((await first(query)).section.title).toBe(title);
});

test("copies of a message are one hit, and the same text on another day is another", async () => {
  const invoice = (month) =>
    `From: a@example.com\nSubject: Invoice\nDate: 1 ${month} 2014 09:00 +0000\n\nYour invoice for the water is ready, and will be paid from your account.`;
  const { crawl, finds } = await folderOf({
    "a.eml": invoice("Mar"),
    "b.eml": invoice("Mar"),
    "c.eml": invoice("Apr"),
  });
  await crawl();
  expect(await finds("water")).toEqual(["a.eml", "c.eml"]);
});

test("an attachment that exhausts the memory does not cost its message", async () => {
  const { crawl, finds } = await folderOf({ "a.eml": withAttachments({ "plans.pdf": swellingPdf() }, "Quince jelly") });
  await crawl();
  expect(await finds("quince plans")).toEqual(["a.eml"]);
});

test("linked files are read, however the server labels them", async () => {
  const { engine } = await crawlSite({
    "/a.eml": typed("message/rfc822", fixture("koi8-r.eml")),
    "/b.msg": typed("application/octet-stream", fixture("cp1251.msg")),
    "/c.mht": typed("message/rfc822", fixture("chromium.mhtml")),
    "/d.ipynb": typed("application/json", fixture("format-4.ipynb")),
    "/e.vcf": typed("text/x-vcard", fixture("contacts.vcf")),
    "/f.ics": typed("text/plain", fixture("calendar.ics")),
  });
  for (const path of ["/a.eml", "/b.msg", "/c.mht", "/d.ipynb", "/e.vcf", "/f.ics"])
    expect(await found(engine, `крыжовник filetype:${path.slice(3)}`)).toEqual([path]);
});

test("a hit shows its sender as text and opens the message, whose file is kept back if it holds a secret", async () => {
  const sender = "<script>Eve</script> <eve@example.com>";
  const folder = scratch({
    "a.eml": `From: "<script>Eve</script>" <eve@example.com>\nDate: 3 Mar 2014 09:00 +0000\n\nQuince`,
    "b.eml": withAttachments({ "Passwords.csv": "bank,hunter2" }),
  });
  const itsy = commandIn();
  await itsy.run("crawl", folder);
  expect((await itsy.run("search", "quince")).stdout).toContain(`\t${sender}, 2014-03-03: `);
  const { ask, search } = await startServer([], { itsy });
  expect((await search("quince")).hits[0].sender).toBe(sender);
  const page = (await ask("/?q=quince")).text;
  expect(page).toMatch(/<bdi class="sender">&lt;script&gt;Eve.*<time/s);
  expect(page).toMatch(/class="open" href="[./]*copy\?url=/);
  const statusOf = async (name) => (await ask(`/file${pathToFileURL(join(folder, name)).pathname}`)).status;
  expect([await statusOf("a.eml"), await statusOf("b.eml")]).toEqual([200, 404]);
});
