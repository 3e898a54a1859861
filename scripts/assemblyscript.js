import { hash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";

/** These import nothing, and have one instance each in "#kernels". */
export const SEARCH_KERNELS = {
  blockKernel: "search/blocks",
  windowKernel: "search/window",
  phraseKernel: "search/phrase",
  codeKernel: "search/codes",
};

// With 2 GiB at most, no address looks negative to the host.
const FLAGS = "--optimizeLevel 3 --runtime stub --enable simd --noAssert --maximumMemory 32768 --use abort=".split(" ");
const CACHE = ".cache/kernels";

/**
 * Compiles a kernel, and returns the text that `finish` makes of its bytes. That takes seconds, so it is done again only
 * when a file that the compiler has read changes, or `script`, which is the caller's own path.
 */
export async function compileKernel(name, { script, flags = [], transforms = [], finish }) {
  const args = [`kernels/${name}.ts`, ...FLAGS, ...flags, "-o", "out.wasm"];
  const hashOf = (paths) => hash("sha1", args + paths.map((path) => existsSync(path) && readFileSync(path, "utf8")));
  const cacheFile = `${CACHE}/${hash("sha1", `${script} ${args}`)}.json`;
  const cached = existsSync(cacheFile) ? JSON.parse(readFileSync(cacheFile, "utf8")) : null;
  if (cached && cached.hash === hashOf(cached.paths)) return cached.text;

  const paths = ["package-lock.json", "scripts/assemblyscript.js", script];
  let bytes;
  const { error } = await (await import("assemblyscript/asc")).main(args, {
    stderr: process.stderr,
    readFile: (path) => (paths.push(path) && existsSync(path) ? readFileSync(path, "utf8") : null),
    transforms,
    writeFile: (_, written) => (bytes = written),
  });
  if (error) throw error;
  const text = await finish(bytes);
  mkdirSync(CACHE, { recursive: true });
  writeFileSync(cacheFile, JSON.stringify({ paths, text, hash: hashOf(paths) }));
  return text;
}
