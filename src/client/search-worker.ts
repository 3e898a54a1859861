// A bundle's worker.js, through which its dialog searches off the page's thread.
import { inTime } from "./widget/deadline.ts";

/** Without a query, it only opens the bundle. */
export interface Call {
  query?: string;
  options?: object;
}

export interface Reply {
  result?: unknown;
  error?: { code: string; message: string };
}

interface StaticIndex {
  search(query: string, options?: object): Promise<unknown>;
}

let opening: Promise<StaticIndex> | undefined;
let failures = 0;

async function openBundle(): Promise<StaticIndex> {
  // A browser may remember that a module has failed to load, and not ask for it again.
  const { href } = new URL(failures > 0 ? `search.js?try=${failures}` : "search.js", import.meta.url);
  try {
    return await (await inTime(import(/* @vite-ignore */ href))).open();
  } catch (error) {
    failures++;
    opening = undefined;
    throw error;
  }
}

export async function answer({ query, options }: Call): Promise<Reply> {
  try {
    opening ??= openBundle();
    const index = await opening;
    return { result: query === undefined ? undefined : await index.search(query, options) };
  } catch (error) {
    const { code = "", message } = error as Error & { code?: string };
    return { error: { code, message } };
  }
}

if (typeof document === "undefined") {
  addEventListener("message", async ({ data, ports }) => ports[0].postMessage(await answer(data)));
  postMessage("started");
}
