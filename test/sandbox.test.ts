import { expect, onTestFinished, test } from "vitest";
import { MIB } from "../src/formats/limits.ts";
import { ParserSandbox } from "../src/formats/sandbox.ts";
import { failure, requestFor } from "./support/documents.ts";
import { endlessPdf, pdf, swellingPdf } from "./support/pdf.ts";

const GOOD = requestFor("good.pdf", pdf([["Tea"]]));
const ENDLESS = requestFor("endless.pdf", endlessPdf());

function newSandbox() {
  const sandbox = new ParserSandbox();
  onTestFinished(() => sandbox.stop());
  return sandbox;
}

test("a file that never ends fails alone, at its limit of time", async () => {
  const sandbox = newSandbox();
  const endless = sandbox.parse(ENDLESS, undefined, { processorMs: 2000, memoryBytes: 4096 * MIB });
  const others = await Promise.all(Array.from({ length: 6 }, () => sandbox.parse(GOOD)));
  expect(others.map(({ kind }) => kind)).toEqual(Array(6).fill("page"));
  expect(await endless).toEqual(failure("too-large", "reading it takes more than 2 seconds"));
  expect((await sandbox.parse(GOOD)).kind).toBe("page");
});

test("a stream that swells fails at its limit of memory", async () => {
  const allowance = { processorMs: 600_000, memoryBytes: 300 * MIB };
  expect(await newSandbox().parse(requestFor("a.pdf", swellingPdf()), undefined, allowance)).toEqual(
    failure("too-large", "reading it takes more than 300 MiB of memory"),
  );
});

test("aborting ends one job, and stopping ends all, whether they run or wait", async () => {
  const sandbox = newSandbox();
  const controller = new AbortController();
  const aborted = sandbox.parse(ENDLESS, controller.signal);
  const good = sandbox.parse(GOOD);
  controller.abort();
  await expect(aborted).rejects.toThrow(/abort/);
  expect((await good).kind).toBe("page");

  const jobs = Array.from({ length: 6 }, () => sandbox.parse(ENDLESS));
  sandbox.stop();
  expect((await Promise.allSettled(jobs)).map(({ status }) => status)).toEqual(Array(6).fill("rejected"));
});
