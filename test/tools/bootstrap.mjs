// Installs the dependencies if any is missing or is not the locked version. It needs none of them itself.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const checkout = fileURLToPath(new URL("../..", import.meta.url));

function readJson(path) {
  const file = join(checkout, path);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
}

const { devDependencies } = readJson("package.json");
const { packages } = readJson("package-lock.json");
// npm writes this file last, so an interrupted install has none.
const installed = readJson("node_modules/.package-lock.json")?.packages ?? {};
const isComplete = Object.keys(devDependencies)
  .map((name) => `node_modules/${name}`)
  .every((path) => existsSync(join(checkout, path)) && installed[path]?.version === packages[path]?.version);

if (!isComplete) {
  console.error("Installing dependencies…");
  const { status } = spawnSync("npm install --no-save --include=dev --ignore-scripts --no-audit --no-fund", {
    cwd: checkout,
    stdio: ["ignore", 2, 2],
    // On Windows, npm is a batch file.
    shell: true,
  });
  process.exitCode = status ?? 1;
}
