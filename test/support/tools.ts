import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import which from "which";

// `npm start` uses this module too, so it must not import the test runner.

export const CHECKOUT = resolve(__dirname, "../..");
export const CACHE = resolve(process.env.ANTEROOM_TEST_CACHE || join(homedir(), ".cache/anteroom"));

const CONDA_PREFIX = join(CACHE, "tools");

/** A program and the arguments that must come first. */
export type Command = [program: string, ...args: string[]];

/** The message says how to get the tool. */
export class MissingTool extends Error {}

function onPath(name: string) {
  return which.sync(name, { nothrow: true });
}

/** The path of a file of a conda-forge package, which is installed into the cache if need be. */
function fromConda(spec: string, file: string) {
  const path = join(CONDA_PREFIX, file);
  if (existsSync(path)) return path;
  if (!onPath("micromamba")) throw new MissingTool(`Install ${spec}, or micromamba to have it installed.`);
  const verb = existsSync(join(CONDA_PREFIX, "conda-meta")) ? "install" : "create";
  console.error(`Installing ${spec} into ${CONDA_PREFIX}`);
  const args = [
    verb,
    "--yes",
    "--quiet",
    "-p",
    CONDA_PREFIX,
    "--override-channels",
    "-c",
    "conda-forge",
    spec,
  ];
  if (spawnSync("micromamba", args, { stdio: ["ignore", 2, 2] }).status !== 0) {
    throw new MissingTool(`micromamba could not install ${spec}.`);
  }
  return path;
}

/** code-server from the PATH, else from the cache. */
export function codeServer(): Command {
  const installed = onPath("code-server");
  if (installed) return [installed];
  // The package's own launcher splits arguments at spaces.
  const entry = fromConda("code-server=4.114.0", "share/code-server/out/node/entry.js");
  return [join(CONDA_PREFIX, "bin/node"), entry];
}

/** A bubblewrap that has overlays: from the PATH, else from the cache. */
export function bubblewrap() {
  if (process.platform !== "linux") throw new MissingTool("bubblewrap runs on Linux only.");
  const installed = onPath("bwrap");
  if (installed && execFileSync(installed, ["--help"]).includes("--overlay")) return installed;
  return fromConda("bubblewrap>=0.11", "bin/bwrap");
}

/** The headless shell comes first, as it takes far less processor time than a whole browser. */
export function chromium() {
  const names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
  const installed = names.map(onPath).find(Boolean);
  if (!installed) throw new MissingTool("Install Chromium, so that `chromium` is on the PATH.");
  return installed;
}
