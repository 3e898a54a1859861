// A strict content security policy forbids WebAssembly, so a static bundle gets its kernels as JavaScript, from
// Binaryen's wasm2js. That knows no SIMD and assumes aligned memory, so those instructions first become calls of the
// functions in src/base/portable/instructions.ts.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compileKernel } from "./assemblyscript.js";

const WASM2JS = "node_modules/binaryen/bin/wasm2js";
const FEATURES = ["reference-types", "bulk-memory", "sign-ext", "nontrapping-float-to-int", "mutable-globals"];

/** An instruction's name, and then its immediates. */
const EMULATED =
  /\(((?:v128|[if]\d+x\d+)\.\w+|(?:i32|f32|f64)\.(?:load|store)(?:16\w*)?(?= |\n))((?: (?:offset=\d+|align=\d+|i32x4|0x[\da-f]+|\d+))*)/g;

/** The types of an instruction's operands, and of its result. */
function signatureOf(name) {
  const [shape, operation] = name.split(".");
  const lane = shape[0] === "f" ? shape.slice(0, 3) : "i32";
  if (operation === "const") return [[], "v128"];
  if (operation === "load32_lane") return [["i32", "v128"], "v128"];
  if (operation.startsWith("load")) return [["i32"], shape];
  if (operation.startsWith("store")) return [["i32", shape], ""];
  if (operation === "splat") return [[lane], "v128"];
  if (/bitmask|any_true|extract_lane/.test(operation)) return [["v128"], lane];
  if (/shr_u|replace_lane/.test(operation)) return [["v128", lane], "v128"];
  return [/extend|convert/.test(operation) ? ["v128"] : ["v128", "v128"], "v128"];
}

/** Rewrites a module's text format. A vector becomes a reference to a JavaScript value. */
function withCalls(wat) {
  const imports = new Map();
  const body = wat.replace(EMULATED, (_, name, rest) => {
    const immediates = rest.match(/(?<= )(?:0x)?[\da-f]+\b(?!=)/g) ?? [];
    if (/load|store/.test(name)) immediates.unshift(/offset=(\d+)/.exec(rest)?.[1] ?? 0);
    const [operands, result] = signatureOf(name);
    const type = `(param ${[...immediates.map(() => "i32"), ...operands].join(" ")}) (result ${result})`;
    imports.set(name, `(import "instructions" "${name}" (func $${name} ${type}))`);
    return `(call $${name} ${immediates.map((value) => `(i32.const ${value})`).join(" ")}`;
  });
  return body
    .replace("(module", () => `(module ${[...imports.values()].join("\n")}`)
    .replace(/\((i64\.(?:load|store)\w*(?: offset=\d+)?)(?: align=\d+)?/g, "($1 align=1")
    .replace(/(?<= )v128\b(?!\.)/g, "externref");
}

async function translate(bytes, keptExports) {
  const { default: binaryen } = await import("binaryen");
  const module = binaryen.readBinary(bytes);
  module.setFeatures(binaryen.Features.All);
  const exports = Array.from({ length: module.getNumExports() }, (_, i) => module.getExportByIndex(i));
  for (const { name } of exports.map(binaryen.getExportInfo))
    if (keptExports && !keptExports.includes(name)) module.removeExport(name);
  module.runPasses(["remove-unused-module-elements", "llvm-nontrapping-fptoint-lowering"]);
  const folder = mkdtempSync(join(tmpdir(), "itsy-kernel-"));
  try {
    writeFileSync(join(folder, "kernel.wat"), withCalls(module.emitText()));
    const flags = ["-Oz", "--emscripten", ...FEATURES.map((feature) => `--enable-${feature}`)];
    const script = execFileSync(process.execPath, [WASM2JS, join(folder, "kernel.wat"), ...flags], {
      encoding: "utf8",
    });
    return `{ pages: ${module.getMemoryInfo().initial}, instantiate: ${script} }`;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Returns an expression for a `TranslatedKernel`. With `keptExports`, the code of all others is left out. */
export function translateKernel(name, keptExports) {
  return compileKernel(name, {
    script: "scripts/translate-kernel.js",
    // The host's own Math saves the tables of `pow`.
    flags: "--shrinkLevel 2 --importMemory --zeroFilledMemory --use Math=JSMath".split(" "),
    finish: (bytes) => translate(bytes, keptExports),
  });
}
