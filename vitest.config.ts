import { defineConfig } from "vitest/config";

const shared = { testTimeout: 180_000, hookTimeout: 180_000, setupFiles: ["test/support/setup.ts"] };
/** These run on a file in one project, and on PostgreSQL and OpenSearch in another. */
const CONTRACT = "test/contract/*.test.ts";

export default defineConfig({
  test: {
    projects: [
      { test: { ...shared, name: "main", include: ["src/**/*.test.ts", "test/*.test.ts", CONTRACT] } },
      { test: { ...shared, name: "browser", include: ["test/browser/*.test.ts"] } },
      {
        test: {
          ...shared,
          name: "cluster",
          include: [
            CONTRACT,
            "test/{crawl,faults,search,ranking,refresh,refresh-guard,blocks,sources,archives}.test.ts",
            "test/cluster/*.test.ts",
          ],
          globalSetup: "test/cluster/global-setup.ts",
          // Some tests restart the servers.
          fileParallelism: false,
          testTimeout: 400_000,
        },
      },
    ],
  },
});
