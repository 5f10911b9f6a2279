import { defineConfig } from "vitest/config";

export default defineConfig({
  define: { ANTEROOM_VERSION: JSON.stringify("test") },
  test: {
    include: ["test/panel/*.test.ts"],
    // Each file starts a browser.
    fileParallelism: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 20_000, interval: 25 } },
  },
});
