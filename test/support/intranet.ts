import { setTimeout as sleep } from "node:timers/promises";
import { commandIn, scratch } from "./itsy.ts";

const RECORDS = [
  { url: "https://wiki.test/canteen", title: "Canteen", text: "Lunch is at noon." },
  { url: "https://wiki.test/hr/plan", title: "Plan", text: "It is announced after lunch.", readers: ["group:hr"] },
  {
    url: "https://wiki.test/zoe",
    title: "Diary",
    text: "Lunch with Ann.",
    readers: ["user:zoë", "user:eve@example.com"],
  },
];

export const INTRANET_FILES = { "wiki.jsonl": RECORDS.map((record) => JSON.stringify(record)).join("\n") };

/** A database with a page for all, one for HR, and one for two users. Each has the word "lunch". */
export async function intranet(files = {}) {
  const itsy = commandIn(scratch({ ...INTRANET_FILES, ...files }));
  await itsy.run("crawl", "wiki.jsonl");
  return itsy;
}

/** The titles of the pages that a request with these headers can find, or the status of its refusal. */
export async function readable(server, headers = {}) {
  const answer = await server.ask("/api/search?q=lunch", { headers });
  if (answer.status !== 200) return answer.status;
  const { hits } = answer.json();
  return hits.map(({ title }) => title).sort();
}

export const bearer = (token) => ({ authorization: `Bearer ${token}` });

/** What a server has written to its log so far. */
export function logOf({ child }) {
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  return () => log;
}

/** The least that `--oidc-recheck` and `--oidc-session` take, and a wait that outlasts it. */
export const SHORTEST = "1s";
export const outlastShortest = () => sleep(1100);
