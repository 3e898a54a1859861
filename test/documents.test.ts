import { expect, test } from "vitest";
import { mediaTypeOfName } from "../src/formats/media-type.ts";
import { docx, paragraph } from "./support/documents.ts";
import { crawlSite, found } from "./support/itsy.ts";
import { pdf, swellingPdf } from "./support/pdf.ts";
import { note, typed } from "./support/site.ts";

const served = (files) =>
  Object.fromEntries(Object.entries(files).map(([path, body]) => [path, typed(mediaTypeOfName(path), body)]));

test("a hit names its page in a PDF, and its section in other documents", async () => {
  const { site, engine } = await crawlSite(
    served({
      "/a.pdf": pdf([["An opening."], ["Nothing here."], ["Oolong is rolled, and saffron is not."]], {
        info: { Title: "Oolong" },
      }),
      "/b.md": "# Spices\n\nMany.\n\n## Green pods\n\nThat is cardamom.\n\nSee [the list](c.docx).",
      "/c.docx": docx(paragraph("Seeds", '<w:outlineLvl w:val="0"/>') + paragraph("Grate the nutmeg.")),
    }),
  );
  const first = async (query) => (await engine.search(query)).hits[0];
  const third = { title: "Page 3", url: site.url("/a.pdf#page=3") };
  expect(await first("saffron filetype:pdf")).toMatchObject({ type: "pdf", title: "Oolong", section: third });
  expect((await first("oolong")).section).toEqual(third);
  expect((await first("cardamom")).section).toEqual({ title: "Green pods", url: site.url("/b.md#green-pods") });
  expect((await first("nutmeg")).section).toEqual({ title: "Seeds", url: site.url("/c.docx") });
});

test("bad documents fail alone, and say why", async () => {
  const { site, engine, summary } = await crawlSite({
    ...served({ "/bomb.pdf": swellingPdf(), "/broken.docx": "PK and no more", "/good.pdf": pdf([["shared"]]) }),
    "/page": note("shared"),
  });
  expect([summary.failed, await found(engine, "shared")]).toEqual([2, ["/good.pdf", "/page"]]);
  expect(await engine.why(site.url("/bomb.pdf"))).toMatchObject({
    state: "failed",
    reason: "too-large",
    detail: expect.stringContaining("memory"),
  });
  expect(await engine.why(site.url("/broken.docx"))).toMatchObject({
    reason: "unreadable",
    detail: expect.stringContaining("damaged"),
  });
});
