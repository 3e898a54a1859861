// The WebAssembly goes into a module as numbers, so that it loads like any other code, with no file to find.
import { mkdirSync, writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";

const MODULES = { kernels: "kernels/main.ts", phraseKernel: "kernels/phrase.ts", codeKernel: "kernels/codes.ts" };
const FLAGS = "--optimizeLevel 3 --runtime stub --enable simd --noAssert --outFile kernels.wasm".split(" ");

let code = "";
for (const [name, path] of Object.entries(MODULES)) {
  const { error } = await asc.main([path, ...FLAGS], {
    stderr: process.stderr,
    writeFile: (_name, bytes) => {
      code += `export const ${name} = new WebAssembly.Instance(new WebAssembly.Module(new Uint8Array([${bytes}]))).exports;\n`;
    },
  });
  if (error) throw error;
}
mkdirSync("dist", { recursive: true });
writeFileSync("dist/kernels.js", code);
