import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { test } from "vitest";
import { makeFolder, makeHome } from "../support/offline-home";
import { CHECKOUT } from "../support/tools";
import { runHostSuite } from "./support/host-suite";

/** The built extension, behind an entry point that keeps count of its disposables. */
function trackedExtension() {
  const manifest = JSON.parse(readFileSync(join(CHECKOUT, "package.json"), "utf8"));
  const folder = makeFolder({ "package.json": { ...manifest, main: "tracked.js" } }, "extension");
  for (const name of ["dist", "media"]) symlinkSync(join(CHECKOUT, name), join(folder, name), "junction");
  buildSync({
    entryPoints: [join(__dirname, "host/tracked.ts")],
    outfile: join(folder, "tracked.js"),
    bundle: true,
    platform: "node",
    external: ["vscode"],
  });
  return folder;
}

test("the extension-host suite passes", async () => {
  await runHostSuite({
    entry: join(__dirname, "host/extension.ts"),
    folders: [
      makeFolder({
        "a.txt": "a\n",
        "sheet.ipynb": { cells: [], metadata: {}, nbformat: 4, nbformat_minor: 2 },
      }),
      makeFolder({}, "second"),
    ],
    home: makeHome(),
    extensions: [trackedExtension()],
  });
});
