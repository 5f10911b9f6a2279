import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  define: { ANTEROOM_VERSION: JSON.stringify("test") },
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/editor/**", "test/agents/**", "test/panel/**", "test/install/**", "test/fixtures/**"],
    globalSetup: ["test/support/built.ts"],
    setupFiles: ["test/support/setup.ts"],
    // Most tests wait on other processes, so they can share the cores.
    maxWorkers: availableParallelism() + 1,
    // Loading the engine anew for each file would take a tenth of the time. So no test may mock a module.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
  },
});
