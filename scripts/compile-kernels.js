// The WebAssembly goes into modules as text, so that it loads like any other code, with no file to find.
import { hash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";

/** These import nothing, and have one instance each in "#kernels". */
const SEARCH_KERNELS = {
  blockKernel: "search/blocks",
  windowKernel: "search/window",
  phraseKernel: "search/phrase",
  codeKernel: "search/codes",
};
/** Each of these is "#kernels/NAME", a function from the host's functions to a new instance's exports. */
const HOSTED_KERNELS = ["text", "parser", "indexer", "reranker"];
// With 2 GiB at most, no address looks negative to the host.
const FLAGS = "--optimizeLevel 3 --runtime stub --enable simd --noAssert --maximumMemory 32768 --use abort=".split(" ");

const CACHE = ".cache/kernels";

/** V8 inlines no WebAssembly, and a call costs more than most small functions do. */
class Inlining {
  afterCompile(module) {
    module.optimize();
    this.binaryen.setAlwaysInlineMaxSize(100);
    module.runPasses(["inlining-optimizing"]);
    this.binaryen.setAlwaysInlineMaxSize(2);
  }
}

/** Returns an expression for the compiled module. KERNEL_NAMES=1 keeps the names of functions, for a profiler. */
async function compile(name) {
  const args = [`kernels/${name}.ts`, ...FLAGS, ...(process.env.KERNEL_NAMES ? ["--debug"] : []), "-o", "out.wasm"];
  const hashOf = (paths) => hash("sha1", args + paths.map((path) => existsSync(path) && readFileSync(path, "utf8")));
  // Optimising takes seconds, so a kernel is compiled again only when a file that it has read changes.
  const cacheFile = `${CACHE}/${name.replace("/", "-")}.json`;
  let built = existsSync(cacheFile) ? JSON.parse(readFileSync(cacheFile, "utf8")) : null;
  if (!built || built.hash !== hashOf(built.paths)) {
    built = { paths: ["package-lock.json", "scripts/compile-kernels.js"] };
    const { error } = await (await import("assemblyscript/asc")).main(args, {
      stderr: process.stderr,
      readFile: (path) => (built.paths.push(path) && existsSync(path) ? readFileSync(path, "utf8") : null),
      transforms: [Inlining],
      writeFile: (_, bytes) => (built.bytes = Buffer.from(bytes).toString("base64")),
    });
    if (error) throw error;
    writeFileSync(cacheFile, JSON.stringify({ ...built, hash: hashOf(built.paths) }));
  }
  return `new WebAssembly.Module(Buffer.from("${built.bytes}", "base64"))`;
}

for (const folder of ["dist/kernels", CACHE]) mkdirSync(folder, { recursive: true });
let instances = "";
for (const [name, path] of Object.entries(SEARCH_KERNELS))
  instances += `export const ${name} = new WebAssembly.Instance(${await compile(path)}).exports;\n`;
writeFileSync("dist/kernels.js", instances);
for (const name of HOSTED_KERNELS)
  writeFileSync(
    `dist/kernels/${name}.js`,
    `let compiled;
export default function instantiate(host) {
  compiled ??= ${await compile(name)};
  return new WebAssembly.Instance(compiled, new Proxy({}, { get: () => host })).exports;
}\n`,
  );
