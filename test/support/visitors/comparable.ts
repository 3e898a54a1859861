// A response less what may differ between two indexes of the same pages: scores, the order that they give, and times.

const UNSTEADY_HEADERS = ["date", "content-length"];
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/g;
const SCORES = ["score", "tookMs", "parts", "factors"];
const RANKED_LISTS = ["hits", "copies", "passages"];

const sorted = (list) => list.toSorted((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)));

/** Sends a request, and those for its further pages of hits, as the order decides which hit is on which. */
export async function comparableAnswer(server, { path, ...options }) {
  const { status, headers, text } = await server.ask(path, options);
  const steady = (content) => content.replaceAll(server.url, "SERVER").replace(UUID, "ID");
  const kept = Object.entries(headers).filter(([name]) => !UNSTEADY_HEADERS.includes(name));
  const answer = { status, headers: kept.map(([name, value]) => steady(`${name}: ${value}`)) };
  const type = headers["content-type"] ?? "";
  if (path === "/metrics") return { ...answer, body: gaugesIn(text) };
  if (type.includes("json")) return { ...answer, body: fromJson(JSON.parse(steady(text))) };
  if (type.includes("event-stream")) return { ...answer, body: fromEvents(steady(text)) };
  if (!type.includes("html")) return { ...answer, body: steady(text) };
  const pages = [text];
  while (pages.at(-1).includes('rel="next"')) {
    const next = `${path}&page=${pages.length + 1}`;
    pages.push((await server.ask(next, { headers: options.headers })).text);
  }
  return { ...answer, body: fromHtml(steady(pages.join("\n"))) };
}

/** The other metrics are of the process and its traffic. Each index has its own time of crawling. */
function gaugesIn(text) {
  return text.split("\n").filter((line) => /^itsy_(?!http_|oldest_crawl)/.test(line));
}

function fromJson(value, key = "") {
  if (Array.isArray(value)) {
    const items = value.map((item) => fromJson(item));
    return RANKED_LISTS.includes(key) ? sorted(items) : items;
  }
  if (typeof value === "string") return key === "html" ? fromHtml(value) : key === "text" ? fromToolText(value) : value;
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).filter(([name]) => !SCORES.includes(name));
  return Object.fromEntries(entries.map(([name, item]) => [name, fromJson(item, name)]));
}

function fromEvents(text) {
  return text.split("\n").map((line) => (line.startsWith("data: ") ? fromJson(JSON.parse(line.slice(6))) : line));
}

/** An MCP tool numbers its hits and passages. */
function fromToolText(text) {
  const [head, ...items] = text.split(/\n\n\d+\. /);
  return [head, ...items.sort()];
}

function fromHtml(text) {
  const items = [];
  const frame = text
    .replace(/ in [\d.,]+ ms</g, "<")
    .replace(/as it was stored on <time.*?<\/time>/, "as it was stored")
    .replace(/&amp;hit=\d+/g, "")
    .replace(/<li class="hit">.*?<\/div><\/li>|<li lang=.*?<\/li>|<li><p dir="auto">.*?<\/li>/gs, (item) => {
      items.push(item);
      return "";
    });
  return { frame: frame.split("\n"), items: items.sort() };
}
