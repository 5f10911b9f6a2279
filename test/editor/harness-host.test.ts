import { join } from "node:path";
import { expect, test } from "vitest";
import { makeFolder } from "../support/offline-home";
import { runHostSuite } from "./support/host-suite";

test("a failure inside the extension host fails the run", async () => {
  const source = `
    import { suite } from ${JSON.stringify(join(__dirname, "host/suite"))};
    export const run = suite({ breaks() { throw new Error("on purpose"); } });`;
  const entry = join(makeFolder({ "main.ts": source }), "main.ts");
  // Desktop VS Code prints the cause, and the library reports only the exit code.
  await expect(runHostSuite({ entry, folders: makeFolder() })).rejects.toThrow(
    /on purpose|failed with code 1/,
  );
});
