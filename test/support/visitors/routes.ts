// Every route of the server, with the requests by which two servers are compared on it, or the reason why they are not.

const at = (path, parameters) => `${path}?${new URLSearchParams(parameters)}`;
const get = (path, headers = {}) => ({ path, headers });
const post = (path, json, headers = {}) => ({ path, method: "POST", json, headers });
const rpc = (method, params) =>
  post("/mcp", { jsonrpc: "2.0", id: 1, method, params }, { accept: "application/json, text/event-stream" });
const tool = (name, input) => rpc("tools/call", { name, arguments: input });
const search = (parameters, headers) => get(at("/api/search", { limit: 100, facets: true, ...parameters }), headers);

/** Parameters with which a visitor might hope to be taken for someone else. */
const IMPOSTURE = { as: "group:hr", visitor: "", principals: "group:it", filePermissions: false };

const pageStates = ({ words, prefixes, filters, questions, images, common, some }) => [
  {},
  ...[...some(words, 16), ...some(prefixes, 4), ...questions].map((q) => ({ q })),
  ...some(images, 4).map((q) => ({ q, tab: "images" })),
  ...some(filters, 4).map((filter) => ({ q: common(), filter })),
  ...["team", "share", "nowhere"].map((source) => ({ q: "kept", source })),
  { q: common(), sort: "date", ...IMPOSTURE },
];

/** For each route, its requests, given what `randomQueries` has made. */
export const COMPARED = {
  "GET /api/search": ({ words, prefixes, filters, images, common, some, pick }) => [
    ...words.flatMap((q) => [search({ q }), search({ q, meaning: false, match: pick(["auto", "all", "any"]) })]),
    ...prefixes.map((q) => search({ q, prefix: true, typing: true })),
    ...filters.flatMap((filter) => [search({ q: filter }), search({ q: common(), filter })]),
    ...images.map((q) => search({ q, images: true })),
    ...some(words, 8).map((q) => search({ q, explain: true })),
    ...some(words, 4).map((q) => search({ q, sort: "date", correct: false })),
    search({ q: "kept OR aufbewahrt" }, { "accept-language": "de" }),
    search({ q: "kept OR aufbewahrt", ...IMPOSTURE }),
  ],
  "GET /api/suggest": ({ prefixes, filters, pick }) =>
    prefixes
      .flatMap((q) => [{ q }, { q, limit: 50, ...IMPOSTURE }, { q, filter: pick(filters) }])
      .map((asked) => get(at("/api/suggest", asked))),
  "GET /opensearch.json": ({ prefixes }) => prefixes.map((q) => get(at("/opensearch.json", { q }))),
  "POST /api/ask": ({ questions, filters, pick }) =>
    questions.flatMap((question) =>
      [{ llm: false, ...IMPOSTURE }, { meaning: false }, { stream: true }, { llm: false, filter: pick(filters) }].map(
        (options) => post("/api/ask", { question, ...options }),
      ),
    ),
  "GET /": (queries) => pageStates(queries).map((state) => get(at("/", state))),
  "GET /results": (queries) =>
    pageStates(queries).map((state, i) => get(at("/results", { ...state, typing: i % 2 === 0 }))),
  "POST /": ({ questions }) =>
    questions.flatMap((q) => ["*/*", "text/event-stream"].map((accept) => post(at("/", { q }), undefined, { accept }))),
  "GET /copy": ({ urls }) => urls.map((url) => get(at("/copy", { url, ...IMPOSTURE }))),
  "GET /member": ({ urls }) => urls.map((url) => get(at("/member", { url }))),
  "GET /file/*": ({ urls }) =>
    urls.flatMap((url) =>
      url.startsWith("file:")
        ? ["GET", "HEAD"].map((method) => ({ method, path: url.replace("file://", "/file") }))
        : [],
    ),
  "POST /mcp": ({ words, questions, urls, some }) => [
    rpc("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } }),
    rpc("tools/list", {}),
    ...[...some(words, 8), "source:team inurl:p1", "source:nowhere"].map((query) =>
      tool("search", { query, limit: 25 }),
    ),
    ...questions.map((question) => tool("passages", { question })),
    ...some(urls, 25).map((url) => tool("read", { url })),
  ],
  "GET /mcp": () => [get("/mcp")],
  "DELETE /mcp": () => [{ method: "DELETE", path: "/mcp" }],
  "POST /api/click": () => [post(at("/api/click", { id: "guess", hit: 0 }))],
  ...Object.fromEntries(
    ["/metrics", "/healthz", "/openapi.json", "/opensearch.xml", "/robots.txt", "/widget.js", "/widget/access"].map(
      (path) => [`GET ${path}`, () => [get(path)]],
    ),
  ),
};

const OWNER_API = ["status", "crawl", "why", "search", "health", "config", "report"];
const OWNER_PAGES = ["", "/crawl", "/remove", "/pages", "/access", "/searches"];

/** A visitor must be refused these. */
export const FOR_OWNERS = [
  ...["GET", "POST", "DELETE"].map((method) => `${method} /api/admin/curations`),
  ...["POST /api/admin/curations/preview", "GET /admin/tuning", "POST /admin/tuning/add", "POST /admin/tuning/remove"],
  ...OWNER_API.map((name) => `GET /api/admin/${name}`),
  ...["sources", "refresh", "blocks"].map((name) => `POST /api/admin/${name}`),
  ...["sources", "blocks"].map((name) => `DELETE /api/admin/${name}`),
  ...["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "QUERY"].map((method) => `${method} /api/admin/*`),
  ...["sources", "held-back", "blocks/preview", "broken-links"].map((name) => `GET /api/admin/${name}`),
  ...["PATCH /api/admin/sources", "DELETE /api/admin/crawl", "POST /api/admin/held-back", "POST /api/admin/bring-in"],
  ...["source", "held-back", "block", "links"].map((name) => `GET /admin/${name}`),
  ...["source", "stop", "accept", "bring-in"].map((name) => `POST /admin/${name}`),
  ...OWNER_PAGES.map((path) => `GET /admin${path}`),
  ...["add", "refresh", "remove", "block", "unblock"].map((name) => `POST /admin/${name}`),
];

const FIXED = "a file of the package, read before the database is";
const SESSION = "it is a step of signing in or out, and reads no page";

/** Why each of these is not compared. */
export const EXEMPT = {
  ...Object.fromEntries(
    ["page.css", "admin.css", "page.js", "admin.js", "session.js", "connect.js", "icon.svg"].map((name) => [
      `GET /assets/${name}`,
      FIXED,
    ]),
  ),
  "GET /sign-in": SESSION,
  "GET /sign-in/callback": SESSION,
  "GET /signed-out": SESSION,
  "POST /sign-in": SESSION,
  "POST /sign-out": SESSION,
  "GET /widget/connect": "it hands a session's key to a widget, and reads no page",
};
