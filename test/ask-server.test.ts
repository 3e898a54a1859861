import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commandIn, until } from "./support/itsy.ts";
import { says, startModel } from "./support/model.ts";
import { serveSite } from "./support/server.ts";
import { QUESTION, QUOTE, TEAS } from "./support/teas.ts";

const PAGE = `/?${new URLSearchParams({ q: QUESTION })}`;
const post = (json = { question: QUESTION }, headers = {}) => ({ method: "POST", json, headers });
const eventsIn = (text) =>
  Array.from(text.matchAll(/^event: (\w+)\ndata: (.*)\n\n/gm), ([, name, data]) => [name, JSON.parse(data)]);

test("the route gives the command's answer, is described, and refuses bad requests", async () => {
  const { ask, itsy } = await serveSite(TEAS);
  expect((await ask("/api/ask", post())).json()).toEqual(await itsy.json("ask", QUESTION));
  const { requestBody, responses } = (await ask("/openapi.json")).json().paths["/api/ask"].post;
  expect(requestBody.content["application/json"].schema.required).toEqual(["question"]);
  expect(Object.keys(responses[200].content)).toEqual(["application/json", "text/event-stream"]);
  for (const [json, status, error] of [
    [{}, 400, /question: it is missing/],
    [[], 400, /must be JSON such as/],
    [{ question: " ", stream: true }, 400, /give a question/],
    [{ question: "a".repeat(5000) }, 400, /limit of 4096/],
    [{ question: QUESTION, llm: "yes" }, 400, /llm: it must be true or false/],
    [{ question: "a".repeat(70_000) }, 413, /limit of 65536 bytes/],
  ]) {
    const response = await ask("/api/ask", post(json));
    expect([response.status, response.json().error]).toEqual([status, expect.stringMatching(error)]);
  }
});

test("it streams the owner's model, which a client cannot change", async () => {
  const [model, other] = [await startModel(says("Two", " minutes [1] [9].")), await startModel()];
  const { ask } = await serveSite(TEAS, model.flags);
  const { headers, text } = await ask("/api/ask", post({ question: QUESTION, stream: true, ...other.options }));
  expect(headers["content-type"]).toBe("text/event-stream");
  expect(eventsIn(text)).toMatchObject([
    ["quote", { quote: QUOTE, section: "Brewing" }],
    ["text", { text: "Two minutes [1]" }],
    ["text", { text: "." }],
    ["answer", { answer: "Two minutes [1].", model: "tiny", citations: [{ quote: QUOTE }] }],
  ]);
  expect((await ask("/api/ask", post({ question: QUESTION, llm: false }))).json().answer).toBe(QUOTE);
  expect([model.calls.length, other.calls.length]).toEqual([1, 0]);
});

test("the quote is streamed before the model has said anything, and stands if its answer is unfounded", async () => {
  const model = await startModel();
  const { url } = await serveSite(TEAS, model.flags);
  const { body } = await fetch(`${url}/api/ask`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ question: QUESTION, stream: true }),
  });
  const pieces = [];
  const reading = body
    .pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: (piece) => void pieces.push(piece) }));
  await until(() => pieces.join("").includes(QUOTE) && model.calls.length === 1);
  await says("The default port is 389.")(model.calls[0].reply);
  await reading;
  expect(eventsIn(pieces.join(""))).toMatchObject([
    ["quote", { quote: QUOTE }],
    ["answer", { answer: QUOTE, model: null }],
  ]);
});

test("a client that leaves ends the model's request", async () => {
  const model = await startModel((reply) => reply.say("Two"));
  const { url, child, done } = await serveSite(TEAS, model.flags);
  const asJson = (stream) => ({
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ question: QUESTION, stream }),
  });
  const requests = [
    ["/api/ask", asJson(false)],
    ["/api/ask", asJson(true)],
    [PAGE, {}],
    [PAGE, { headers: { accept: "text/event-stream" } }],
  ];
  for (const [i, [path, options]] of requests.entries()) {
    const controller = new AbortController();
    fetch(url + path, { method: "POST", signal: controller.signal, ...options }).catch(() => {});
    await until(() => model.calls.length > i);
    controller.abort();
    await until(() => model.calls[i].isClosed);
  }
  child.kill();
  expect((await done).stderr).not.toContain("itsy:");
});

test("a failure reaches the visitor and the log, and the key neither", async () => {
  const key = "sk-secret-0123456789";
  const model = await startModel((reply) => reply.refuse(401, `Incorrect API key provided: ${key}`));
  const { ask, child, done, itsy } = await serveSite(TEAS, model.flags, { env: { ITSY_LLM_KEY: key } });
  const shown = [(await ask("/api/ask", post())).text, (await ask(PAGE, { method: "POST" })).text];
  for (const text of shown) expect(text).toContain(QUOTE);
  child.kill();
  for (const text of [...shown, (await done).stderr]) {
    expect(text).toContain("refused the key (HTTP 401)");
    expect(text).not.toContain(key);
  }
  expect(model.calls[0].headers.authorization).toBe(`Bearer ${key}`);
  for (const file of readdirSync(itsy.folder))
    expect(readFileSync(join(itsy.folder, file), "latin1")).not.toContain(key);
});

test("questions have their own rate limit, which leaves searches alone", async () => {
  const { ask } = await serveSite(TEAS, ["--ask-limit", 2]);
  expect((await ask("/api/ask", post())).status).toBe(200);
  expect((await ask(PAGE)).text).toContain("The passage that answers best");
  const refused = await ask("/api/ask", post({ question: QUESTION, stream: true }));
  expect([refused.status, refused.json().error]).toEqual([429, expect.stringContaining("2 questions a minute")]);
  expect(Number(refused.headers["retry-after"])).toBeGreaterThan(0);
  const { status, text } = await ask(PAGE);
  expect([status, text]).toEqual([200, expect.stringMatching(/2 questions a minute.*class="hit"/s)]);
});

test("only those who may search can ask, and from no other site than those named", async () => {
  const model = await startModel(says("Two [1]."));
  const args = [...model.flags, "--cors", "https://docs.example.com"];
  const { ask } = await serveSite(TEAS, args, { env: { ITSY_ACCESS_TOKEN: "guest" } });
  const from = (origin) => ({ authorization: "Bearer guest", origin, "sec-fetch-site": "cross-site" });
  for (const path of ["/api/ask", PAGE]) {
    expect((await ask(path, post())).status).toBe(401);
    expect((await ask(path, post(undefined, from("https://other.example")))).status).toBe(403);
  }
  expect(model.calls).toEqual([]);
  const { status, headers } = await ask(
    "/api/ask",
    post({ question: QUESTION, stream: true }, from("https://docs.example.com")),
  );
  expect([status, headers["access-control-allow-origin"]]).toEqual([200, "https://docs.example.com"]);
});

test("with --cors '*', a site that is not named gets a quote, and none of the model's time", async () => {
  const model = await startModel(says("Two [1]."));
  const { ask } = await serveSite(TEAS, [...model.flags, "--cors", "*"]);
  const headers = { origin: "https://other.example", "sec-fetch-site": "cross-site" };
  const answer = (await ask("/api/ask", post(undefined, headers))).json();
  expect(answer).toMatchObject({ answer: expect.stringContaining(QUOTE), model: null });
  expect([(await ask("/mcp", post({}, headers))).status, model.calls]).toEqual([403, []]);
});

test("the page quotes for a question that was sent, and no GET calls the model", async () => {
  const model = await startModel(says("Two [1]."));
  const { ask } = await serveSite(TEAS, model.flags);
  const hasBox = async (path) => (await ask(path)).text.includes('class="answer"');
  expect(await hasBox(PAGE)).toBe(true);
  expect(await hasBox(PAGE.replace("/", "/results"))).toBe(true);
  for (const path of ["/?q=green+tea", `${PAGE}&tab=images`, `${PAGE.replace("/", "/results")}&typing`])
    expect(await hasBox(path), path).toBe(false);
  expect((await ask("/?q=How+is+tea+taxed+in+Portugal")).text).toContain("Nothing in the indexed pages answers that.");
  expect(model.calls).toEqual([]);
});

test("a model that is half named stops the server at its start", async () => {
  const { status, stderr } = await commandIn().run("serve", "--port", 0, "--llm-model", "tiny");
  expect([status, stderr]).toEqual([2, expect.stringContaining("--llm-model needs --llm-url")]);
});
