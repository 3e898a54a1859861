// A real model behind llama.cpp's server. install-language-model.sh installs both.
import { type ChildProcess, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { freePort } from "../support/free-port.js";
import { until, withRecords } from "../support/itsy.ts";
import { filler, startSite } from "../support/site.ts";

const PREFIX = process.env.ITSY_LLAMA ?? "/var/tmp/itsy-llama";
const CONTEXT = 1024;
const QUESTION = "Which port does the server listen on?";
const PORT = "The server listens on TCP port 5432 unless its port setting names another.";
const PAGES = {
  "/port": PORT,
  "/ldap": "To check passwords, the server asks an LDAP directory, whose default port is 389.",
  "/backup": "A backup is made every night at 3 o'clock, and is kept for 14 days.",
};

let server: ChildProcess | undefined;
let origin: string;

beforeAll(async () => {
  const model = join(PREFIX, "model.gguf");
  if (!existsSync(model)) throw new Error("run test/models/install-language-model.sh first");
  const port = await freePort();
  origin = `http://127.0.0.1:${port}`;
  // With more than one thread, llama.cpp nearly stops when other programs want the processor.
  const flags = `--host 127.0.0.1 --port ${port} -c ${CONTEXT} --parallel 1 --threads 1 --temp 0 --seed 1 --predict 64`;
  server = spawn(join(PREFIX, "bin/llama-server"), ["--model", model, ...flags.split(" ")], { stdio: "ignore" });
  await until(async () => {
    if (server.exitCode !== null) throw new Error(`llama-server ended with status ${server.exitCode}`);
    return (await fetch(`${origin}/health`).catch(() => null))?.ok;
  });
});

afterAll(() => void server?.kill("SIGKILL"));

const optionsFor = (base: string) => ({ llmUrl: `${base}/v1`, llmModel: "SmolLM2" });

/** Options for a proxy that changes each request on its way to llama.cpp. */
async function through(change) {
  const proxy = await startSite({
    async "/v1/chat/completions"(request, response) {
      const body = JSON.stringify(change(await json(request)));
      const reply = await fetch(origin + request.url, { method: "POST", body });
      // itsy hangs up once it has read `usage`.
      await pipeline(reply.body, response.writeHead(reply.status)).catch(() => {});
    },
  });
  return optionsFor(proxy.url(""));
}

/** A grammar makes the model say this, since one so small seldom cites. */
const saying = (text: string) => (body) => ({ ...body, grammar: `root ::= ${JSON.stringify(text)}` });

// The prompt's tag is random, so the model's words vary even at temperature 0.
test.each([QUESTION, "How long is a backup kept?"])("%s gets a grounded answer or the quote", async (question) => {
  const engine = await withRecords(PAGES);
  const events = [];
  const { answer, citations, model, notice, passages } = await engine.ask(question, {
    ...optionsFor(origin),
    onQuote: ({ quote }) => events.push(quote),
    onText: (text) => events.push(text),
  });
  const [first, ...pieces] = events;
  expect(first).toBe(passages[0].quote);
  if (pieces.length > 0) expect(pieces[0]).toMatch(/\[1\]/);
  if (model === null) {
    expect([answer, notice]).toEqual([first, expect.stringMatching(/^the model's answer (?!was cut)|limit of tokens/)]);
  } else {
    expect(citations).not.toEqual([]);
    const quotes = citations.map(({ quote }) => quote).join(" ");
    for (const number of answer.match(/\d{3,}/g) ?? []) expect(quotes).toContain(number);
  }
});

test("a cited answer is given, and one with an uncited passage's number is not", async () => {
  const engine = await withRecords(PAGES);
  const { passages } = await engine.ask(QUESTION);
  const marker = `[${passages.findIndex(({ quote }) => quote === PORT) + 1}]`;
  expect(await engine.ask(QUESTION, await through(saying(`It is port 5432 ${marker}.`)))).toMatchObject({
    answer: "It is port 5432 [1].",
    citations: [{ quote: PORT }],
    model: "SmolLM2",
    notice: null,
  });
  expect(await engine.ask(QUESTION, await through(saying(`The default port is 389 ${marker}.`)))).toMatchObject({
    answer: passages[0].quote,
    notice: expect.stringMatching(/a number that its passages lack/),
  });
});

test("a prompt that is too long gives the quote, whether it is refused or silently cut", async () => {
  const pages = Array.from({ length: 10 }, (_, i) => [`/p${i}`, `${PORT} ${filler(i, 60)}.`]);
  const engine = await withRecords(Object.fromEntries(pages));
  expect((await engine.ask(QUESTION, optionsFor(origin))).notice).toMatch(/HTTP 400.*--llm-budget/);

  const keepingTheEnd = ({ messages, ...body }) =>
    saying("It is port 5432 [1].")({ ...body, messages: [{ role: "user", content: messages[1].content.slice(-300) }] });
  expect(await engine.ask(QUESTION, await through(keepingTheEnd))).toMatchObject({
    model: null,
    notice: expect.stringMatching(/cut the prompt to \d+ tokens/),
  });
});
