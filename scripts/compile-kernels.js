// The WebAssembly goes into a module as numbers, so that it loads like any other code, with no file to find.
import { mkdirSync, writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";

const flags = "--optimizeLevel 3 --runtime stub --enable simd --noAssert --outFile kernels.wasm".split(" ");
let bytes;
const { error } = await asc.main(["kernels/main.ts", ...flags], {
  stderr: process.stderr,
  writeFile: (_name, contents) => {
    bytes = contents;
  },
});
if (error) throw error;
mkdirSync("dist", { recursive: true });
writeFileSync(
  "dist/kernels.js",
  `export const kernels = new WebAssembly.Instance(new WebAssembly.Module(new Uint8Array([${bytes}]))).exports;\n`,
);
