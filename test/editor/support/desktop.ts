import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CACHE, CHECKOUT } from "../../support/tools";

const DOWNLOADS = join(CACHE, "vscode");
/** Holds the path of the program that was downloaded last. */
const RECORD = join(DOWNLOADS, "program");

const DOWNLOAD = `
  const [version, cachePath] = process.argv.slice(1);
  require("@vscode/test-electron").downloadAndUnzipVSCode({ version, cachePath })
    .then((path) => require("node:fs").writeSync(3, path));`;

/** Desktop VS Code's program, if ANTEROOM_TEST_VSCODE is its path or it has been downloaded. */
export function desktopVsCode() {
  const downloaded = existsSync(RECORD) ? readFileSync(RECORD, "utf8") : undefined;
  return [process.env.ANTEROOM_TEST_VSCODE, downloaded].find((path) => path && existsSync(path));
}

/** Downloads the version that ANTEROOM_TEST_VSCODE names, such as `stable`, if it names one. */
export function downloadDesktopVsCode() {
  const version = process.env.ANTEROOM_TEST_VSCODE;
  if (!version || existsSync(version)) return;
  // In a process of its own, since the library cannot be told to give up.
  const { status, output } = spawnSync(process.execPath, ["-e", DOWNLOAD, version, DOWNLOADS], {
    cwd: CHECKOUT,
    stdio: ["ignore", "inherit", "inherit", "pipe"],
    timeout: 300_000,
  });
  if (status !== 0)
    throw new Error(`VS Code ${version} could not be downloaded. Unset ANTEROOM_TEST_VSCODE.`);
  writeFileSync(RECORD, String(output[3]));
}
