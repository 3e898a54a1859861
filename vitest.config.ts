import { defineConfig } from "vitest/config";

const shared = { testTimeout: 180_000, hookTimeout: 180_000, setupFiles: ["test/support/setup.ts"] };

export default defineConfig({
  test: {
    projects: [
      { test: { ...shared, name: "main", include: ["src/**/*.test.ts", "test/*.test.ts"] } },
      { test: { ...shared, name: "browser", include: ["test/browser/*.test.ts"] } },
    ],
  },
});
