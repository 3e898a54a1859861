import { defineConfig } from "vitest/config";

const setupFiles = ["test/support/setup.ts"];
/** These run on a file in one project, and on PostgreSQL and OpenSearch in another. */
const CONTRACT = "test/contract/*.test.ts";

/** Threads and processes can only run the build, so the tests that start them import the build too. */
function onBuild(test) {
  const server = { deps: { external: [/\/dist\//] } };
  return {
    resolve: { alias: [{ find: /^((?:\.\.\/)+)src\/(.*)\.ts$/, replacement: "$1dist/$2.js" }] },
    test: { testTimeout: 180_000, hookTimeout: 180_000, setupFiles, server, ...test },
  };
}

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "unit",
          include: ["src/**/*.test.ts"],
          globalSetup: "test/support/generate-modules.js",
          setupFiles,
          testTimeout: 60_000,
          // They share no state, so each module is loaded once.
          isolate: false,
        },
      },
      onBuild({ name: "main", include: ["test/*.test.ts", CONTRACT], maxWorkers: "100%" }),
      onBuild({ name: "relevance", include: ["test/relevance/*.test.ts"] }),
      onBuild({ name: "ocr", include: ["test/ocr/*.test.ts"] }),
      onBuild({ name: "browser", include: ["test/browser/*.test.ts"], fileParallelism: false }),
      onBuild({ name: "models", include: ["test/models/*.test.ts"], fileParallelism: false, testTimeout: 400_000 }),
      onBuild({
        name: "cluster",
        include: [
          CONTRACT,
          "test/{access,file-permissions,crawl,faults,search,queries,ranking,variants,refresh,refresh-guard,blocks,sources,archives,containers,container-leaks,meaning,static-export}.test.ts",
          "test/cluster/*.test.ts",
          "test/ocr/indexing.test.ts",
          "test/browser/tuning.test.ts",
        ],
        globalSetup: "test/cluster/global-setup.ts",
        // A file whose tests stop a server starts its own, with `useOwnEngines`.
        maxWorkers: 2,
        testTimeout: 400_000,
      }),
    ],
  },
});
