// Every thread loads its modules anew, which would take longer than reading a small site. So the tasks of each kind of
// thread are joined into a few files.
import { isAbsolute } from "node:path";
import { build } from "rolldown";

const TASKS = {
  parser: "./dist/formats/tasks.js",
  indexer: "./dist/indexing/tasks.js",
  search: "./dist/server/threads/search-thread.js",
};
const JOINED = /^(?:\.|#kernels|#sqlite$|@oxc-project\/runtime\/)/;

for (const [name, input] of Object.entries(TASKS))
  await build({
    input: { tasks: input },
    platform: "node",
    external: (id) => !JOINED.test(id) && !isAbsolute(id),
    checks: { ineffectiveDynamicImport: false },
    output: { dir: `dist/threads/${name}`, cleanDir: true, comments: false, chunkFileNames: "[name]-[hash].js" },
  });
