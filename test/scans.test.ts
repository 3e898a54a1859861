// What holds without Tesseract. test/ocr/ has the rest.
import { expect, test } from "vitest";
import { commandIn, scratch } from "./support/itsy.ts";
import { pdf } from "./support/pdf.ts";
import { gif } from "./support/pictures.ts";
import { scans } from "./support/scans.ts";

test("a crawl counts the scans, and says what to install", async () => {
  const { run, start, json } = commandIn();
  const others = { "typed.pdf": pdf([["Typed."], []]), "dot.gif": gif(16, 16) };
  const papers = scratch({ ...scans("ccitt.pdf", "mixed.pdf", "lease.jpg", "three.tif"), ...others });
  expect((await run("crawl", papers)).stdout).toMatch(/4 scans.*tesseract-ocr.*--ocr/);
  expect(await json("crawl")).toMatchObject({ failed: 0, scans: { unread: 4 } });
  const detail = expect.stringContaining("--ocr");
  expect(await json("why", `${papers}/ccitt.pdf`)).toMatchObject({ nameOnly: true, reason: "scan", detail });
  expect(await json("why", `${papers}/mixed.pdf`)).toMatchObject({ nameOnly: false, detail });

  const { status, stderr } = await start(["crawl", papers, "--ocr", "eng"], { env: { PATH: scratch() } }).done;
  expect([status, stderr]).toEqual([2, expect.stringContaining("apt install tesseract-ocr")]);
  expect((await run("crawl", papers, "--ocr", "../eng")).stderr).toContain("such as eng+deu");
});

test("a source whose Tesseract is missing is searchable all the same", async () => {
  const papers = scratch({ ...scans("jpeg.pdf"), "note.txt": "marzipan" });
  const { start, json } = commandIn(scratch({ "itsy.toml": `[[source]]\nseed = '${papers}'\nocr = "eng"` }));
  const { status, stderr } = await start(["crawl"], { env: { PATH: scratch() } }).done;
  expect([status, stderr]).toEqual([3, expect.stringContaining("apt install tesseract-ocr")]);
  expect((await json("search", "marzipan")).hits).toHaveLength(1);
});
