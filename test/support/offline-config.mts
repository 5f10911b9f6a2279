import { resolve } from "node:path";
import type { ViteUserConfig } from "vitest/config";

/** The vitest configuration of a suite that drives real programs. They are heavy, so files take turns. */
export function offlineConfig(folder: string): ViteUserConfig {
  return {
    root: resolve(import.meta.dirname, "../.."),
    test: {
      include: [`${folder}/**/*.test.ts`],
      setupFiles: ["test/support/setup.ts"],
      fileParallelism: false,
      testTimeout: 240_000,
      hookTimeout: 240_000,
      expect: { poll: { timeout: 60_000, interval: 100 } },
    },
  };
}
