import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const CACHE = fileURLToPath(new URL(".cache/", import.meta.url));

/** Debian 12's packages of the manuals, and where each keeps its pages. */
const MANUALS = {
  postgres: { debianPackage: "postgresql-doc-15", pages: "usr/share/doc/postgresql-doc-15/html" },
  django: { debianPackage: "python-django-doc", pages: "usr/share/doc/python-django-doc/html" },
  apache: { debianPackage: "apache2-doc", pages: "usr/share/doc/apache2-doc/manual" },
  python: { debianPackage: "python3.11-doc", pages: "usr/share/doc/python3.11/html" },
  sqlite: { debianPackage: "sqlite3-doc", pages: "usr/share/doc/sqlite3" },
  git: { debianPackage: "git-doc", pages: "usr/share/doc/git-doc" },
  jdk: { debianPackage: "openjdk-17-doc", pages: "usr/share/doc/openjdk-17-jre-headless/api" },
  linux: { debianPackage: "linux-doc-6.1", pages: "usr/share/doc/linux-doc-6.1/html" },
  rust: { debianPackage: "rust-doc", pages: "usr/share/doc/rust-doc/html" },
  qt: { debianPackage: "qtbase5-doc-html", pages: "usr/share/qt5/doc" },
  scipy: { debianPackage: "python-scipy-doc", pages: "usr/share/doc/python-scipy-doc/html" },
};

/** The judged queries come from a manual's own index, whose links would give the answers away. */
export const GIVEAWAYS = /\/(?:bookindex|genindex[^/]*|py-modindex|keyword_index|doc_\w+_crossref)\.html$|\/_sources\//;

/** The folder of a manual's pages. It is downloaded on first use, which needs `apt-get` and `dpkg`. */
export function fetchManual(name) {
  const { debianPackage, pages } = MANUALS[name];
  const cwd = join(CACHE, name);
  if (!existsSync(join(cwd, pages))) {
    mkdirSync(cwd, { recursive: true });
    execFileSync("apt-get", ["download", debianPackage], { cwd, stdio: "ignore" });
    execFileSync("dpkg", ["--extract", readdirSync(cwd).find((file) => file.endsWith(".deb")), "."], { cwd });
  }
  return join(cwd, pages);
}

/** Serves a folder's HTML on loopback. */
export async function serveManual(folder) {
  const server = createServer(async ({ url }, response) => {
    const path = new URL(url, "http://localhost").pathname.replace(/\/$/, "/index.html");
    const body =
      path.endsWith(".html") && !GIVEAWAYS.test(path) ? await readFile(join(folder, path)).catch(() => null) : null;
    response.writeHead(body ? 200 : 404, { "content-type": "text/html" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}/`, close: () => server.close() };
}
