// Node takes about a millisecond to load a module, and a search needs over a hundred. So the command is joined into a
// few files, with the dependencies that every search needs. src/cli/launch.ts runs them.
import { hash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { isAbsolute } from "node:path";
import { build } from "rolldown";
import { writeLicences } from "./licences.js";

const JOINED_PACKAGES = ["commander", "lru-cache"];
// The bundler's own helpers are no dependency of ours, so they are joined in too.
const OWN = /^(?:\.|#kernels|#sqlite$|@oxc-project\/runtime\/)/;

/** Its version is pinned, so its scripts suit the binary that users install. A build on a late Node may lack it. */
const DRIVER = ["better-sqlite3"].filter((name) => existsSync(`node_modules/${name}`));

const shared = {
  platform: "node",
  external: (id) => !OWN.test(id) && !isAbsolute(id) && !JOINED_PACKAGES.includes(id),
  checks: { ineffectiveDynamicImport: false },
};
// The loader of ES modules takes as long to start as Node does.
const output = { dir: "dist/bin", format: "cjs", strict: true, comments: false, entryFileNames: "[name].cjs" };

const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** The launcher reads the first file as ASCII, and gives it a function in place of `import()`. */
const forLauncher = {
  name: "for-launcher",
  generateBundle(_, { "command.cjs": entry }) {
    entry.code = entry.code
      .replace(/(?<![\w.#$])import\(/g, "launcher.importModule(")
      .replace(/[\x80-\uffff]/g, escaped);
  },
};

/** The driver would look for its binary beside the joined file. */
const forDriver = {
  name: "for-driver",
  transform: {
    filter: { id: /better-sqlite3[\\/]lib[\\/]database\.js$/ },
    handler: (code) => code.replace("require('bindings')('", "require('better-sqlite3/build/Release/"),
  },
};

await build({
  ...shared,
  external: (id) => shared.external(id) && !DRIVER.includes(id),
  input: { command: "./dist/cli/main.js" },
  plugins: [forLauncher, forDriver],
  output: { ...output, cleanDir: true, chunkFileNames: "[name]-[hash].cjs" },
});
await build({
  ...shared,
  input: { itsy: "./dist/cli/launch.js" },
  transform: { define: { COMMAND_HASH: JSON.stringify(hash("sha1", readFileSync("dist/bin/command.cjs"))) } },
  output,
});
// A server starts a process for each job, and the owner waits for it.
await build({
  ...shared,
  input: { child: "./dist/server/jobs/child.js" },
  output: { dir: "dist/bin/jobs", comments: false, chunkFileNames: "[name]-[hash].js" },
});
writeLicences("dist/bin", [...JOINED_PACKAGES, ...DRIVER]);
