// The WebAssembly goes into modules as text, so that it loads like any other code, with no file to find.
import { mkdirSync, writeFileSync } from "node:fs";
import { compileKernel, SEARCH_KERNELS } from "./assemblyscript.js";

/** Each of these is "#kernels/NAME", a function from the host's functions to a new instance's exports. */
const HOSTED_KERNELS = ["text", "parser", "indexer", "reranker", "impacts"];

/** V8 inlines no WebAssembly, and a call costs more than most small functions do. */
class Inlining {
  afterCompile(module) {
    const { binaryen } = this;
    // Binaryen's settings are global, so without these the code would depend on which kernels were compiled before.
    binaryen.setOptimizeLevel(4);
    binaryen.setShrinkLevel(0);
    binaryen.setFlexibleInlineMaxSize(70);
    binaryen.setOneCallerInlineMaxSize(200);
    binaryen.setAllowInliningFunctionsWithLoops(true);
    binaryen.setLowMemoryUnused(true);
    binaryen.setFastMath(true);
    binaryen.setAlwaysInlineMaxSize(12);
    module.optimize();
    binaryen.setAlwaysInlineMaxSize(100);
    module.runPasses(["inlining-optimizing"]);
  }
}

/** Returns an expression for the compiled module. KERNEL_NAMES=1 keeps the names of functions, for a profiler. */
function compile(name) {
  return compileKernel(name, {
    script: "scripts/compile-kernels.js",
    flags: process.env.KERNEL_NAMES ? ["--debug"] : [],
    transforms: [Inlining],
    finish: (bytes) => `new WebAssembly.Module(Buffer.from("${Buffer.from(bytes).toString("base64")}", "base64"))`,
  });
}

mkdirSync("dist/kernels", { recursive: true });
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
