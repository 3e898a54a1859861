import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { onTestFinished } from "vitest";

export const page = (title, body = "", head = "") =>
  `<!doctype html><html lang="en"><head><title>${title}</title>${head}</head><body>${body}</body></html>`;
export const linksTo = (...hrefs) => hrefs.map((href) => `<a href="${href}">link</a>`).join(" ");
export const hub = (...hrefs) => page("Start", `<p>Hello.</p>${linksTo(...hrefs)}`);
export const note = (word, ...hrefs) => page(word, `<p>${word}</p>${linksTo(...hrefs)}`);
export const typed = (type, body, headers = {}) => ({ headers: { "content-type": type, ...headers }, body });
export const robots = (...lines) => typed("text/plain", lines.join("\n"));
export const moved = (location, status = 302) => ({ status, headers: { location } });
export const sitemap = (...urls) =>
  typed("application/xml", `<urlset>${urls.map((url) => `<url><loc>${url}</loc></url>`).join("")}</urlset>`);

/** A seeded source of numbers in [0, 1). */
export function randomOf(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) | 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

/** Made-up words that differ for each seed. */
export function filler(seed, count = 50) {
  const random = randomOf(seed);
  const pick = (letters) => letters[Math.floor(random() * letters.length)];
  return Array.from({ length: count }, () => [1, 2, 3].map(() => pick("chjklmnpqrtvwz") + pick("aiou")).join("")).join(
    " ",
  );
}

/** `count` different pages, from /p0 on, that all have the word "shared". */
export function manyPages(count, seed = 0) {
  return Object.fromEntries(
    Array.from({ length: count }, (_, i) => [`/p${i}`, page(`Page ${i}`, `<p>shared ${filler(seed + i)}</p>`)]),
  );
}

/**
 * A server on loopback that lasts until the test ends. A route is HTML, `{ status, headers, body }`, or a function that
 * returns one of those or answers by itself. `*` answers any other path but robots.txt and the sitemap.
 */
export async function startSite(routes, { host = "127.0.0.1", tls = undefined } = {}) {
  const requests = [];
  const answer = async (request, response) => {
    const entry = { path: request.url, headers: request.headers, start: performance.now(), status: 0 };
    requests.push(entry);
    const fallback = ["/robots.txt", "/sitemap.xml"].includes(request.url) ? undefined : routes["*"];
    const route = routes[request.url] ?? fallback ?? { status: 404 };
    const result = typeof route === "function" ? await route(request, response) : route;
    if (result === undefined) return;
    const { status = 200, headers = {}, body = "" } = typeof result === "string" ? { body: result } : result;
    entry.status = status;
    response.writeHead(status, { "content-type": "text/html; charset=utf-8", ...headers }).end(body);
  };
  const server = tls ? createTlsServer(tls, answer) : createServer(answer);
  await once(server.listen(0, host), "listening");
  const { port } = server.address();
  const stop = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(stop);
  return {
    routes,
    requests,
    port,
    server,
    stop,
    url: (path = "/") => `${tls ? "https" : "http"}://${host}:${port}${path}`,
    hits: (path) => requests.filter((request) => request.path === path).length,
    gaps: () => requests.slice(1).map((request, i) => request.start - requests[i].start),
  };
}

/** A site whose home page links to each of `routes`. */
export function startLinkedSite(routes, options = {}) {
  const linked = Object.keys(routes).filter((path) => !["*", "/", "/robots.txt", "/sitemap.xml"].includes(path));
  return startSite({ "/": hub(...linked), ...routes }, options);
}
