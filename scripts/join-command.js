// Node takes about a millisecond to load a module, and a search needs over a hundred. So the command is joined into a
// few files. The library, the workers and all dependencies stay as they are.
import { isAbsolute } from "node:path";
import { build } from "rolldown";

await build({
  input: { itsy: "./dist/cli/main.js" },
  platform: "node",
  // The bundler's own helpers are no dependency of ours, so they are joined in too.
  external: (id) => !/^(?:\.|#kernels|#sqlite$|@oxc-project\/runtime\/)/.test(id) && !isAbsolute(id),
  checks: { ineffectiveDynamicImport: false },
  output: {
    dir: "dist/bin",
    cleanDir: true,
    // The loader of ES modules takes as long to start as Node does.
    format: "cjs",
    strict: true,
    comments: false,
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name]-[hash].cjs",
  },
});
