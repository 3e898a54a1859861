// Node takes about a millisecond to load a module, and a search needs over a hundred. So the command is joined into a
// few files. The library, the workers and all dependencies stay as they are.
import { isAbsolute } from "node:path";

export default {
  input: { itsy: "dist/cli/main.js" },
  platform: "node",
  logLevel: "warn",
  checks: { ineffectiveDynamicImport: false },
  external: (id) => !id.startsWith(".") && !id.startsWith("dist/") && !isAbsolute(id),
  output: {
    dir: "dist/bin",
    cleanDir: true,
    // The loader of ES modules takes longer to start than the rest of a search.
    format: "cjs",
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name]-[hash].cjs",
  },
};
