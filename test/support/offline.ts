import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { join } from "node:path";
import which from "which";
import { bubblewrap, CACHE, CHECKOUT, type Command, MissingTool } from "./tools";

const IN_CI = process.env.CI === "true";
const NON_ROOT_ID = 1000;
const PASSED_ON = /^(CI|SEED|TERM|NO_COLOR|ANTEROOM_TEST_\w+)$/;

/**
 * Runs a command as a non-root user, with loopback as its only network, a temporary HOME and none of the
 * caller's environment. Whatever it leaves running ends with it. Resolves to its exit code.
 *
 * Its PATH has Node, npm, git, bubblewrap, the given `programs` and the system's folders.
 */
export async function offline(command: string[], programs: Record<string, string> = {}) {
  const bwrap = bubblewrap();
  const namespaces = [
    ...["--dev-bind", "/", "/", "--unshare-net", "--unshare-pid", "--proc", "/proc", "--die-with-parent"],
    ...["--unshare-user", "--uid", `${process.getuid?.() || NON_ROOT_ID}`],
    ...["--gid", `${process.getgid?.() || NON_ROOT_ID}`],
  ];
  const probe = spawnSync(bwrap, [...namespaces, "true"], { encoding: "utf8" });
  if (probe.status !== 0) throw new MissingTool(`User namespaces are needed. ${probe.stderr}`);

  const scratch = mkdtempSync(join(tmpdir(), "offline-"));
  for (const folder of ["bin", "home", "tmp"]) mkdirSync(join(scratch, folder));
  const usual = Object.fromEntries(["npm", "npx", "git"].map((name) => [name, which.sync(name)]));
  for (const [name, path] of Object.entries({ ...usual, node: process.execPath, bwrap, ...programs })) {
    symlinkSync(path, join(scratch, "bin", name));
  }
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name))),
    PATH: `${scratch}/bin:/usr/bin:/bin`,
    HOME: `${scratch}/home`,
    TMPDIR: `${scratch}/tmp`,
    LANG: "C.UTF-8",
    ANTEROOM_TEST_CACHE: CACHE,
  };

  const child = spawn(bwrap, [...namespaces, "--", ...command], { env, stdio: "inherit" });
  const stop = () => child.kill();
  process.on("SIGINT", stop).on("SIGTERM", stop);
  const [code, signal] = await once(child, "exit");
  process.off("SIGINT", stop).off("SIGTERM", stop);
  // An overlay leaves behind a folder that its owner may not enter.
  spawnSync("chmod", ["-R", "u+rwX", scratch]);
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  // Whoever interrupted the command meant this process too.
  if (signal) process.kill(process.pid, signal);
  return Number(code ?? 1);
}

/** The command that runs a vitest configuration, with these arguments. */
export function vitest(config: string, ...args: string[]): Command {
  const cli = join(CHECKOUT, "node_modules/vitest/vitest.mjs");
  const reporters = ["verbose", ...(IN_CI ? [join(__dirname, "offline-reporter.mts")] : [])];
  const options = [`--config=${join(CHECKOUT, config)}`, ...reporters.map((name) => `--reporter=${name}`)];
  return [process.execPath, cli, "run", ...options, ...args];
}

/** Exits with the suite's code. A missing tool skips the suite, except in CI, where it is a failure. */
export function runSuite(suite: () => Promise<number>) {
  suite().then(process.exit, (error) => {
    if (!(error instanceof MissingTool)) throw error;
    console.error(`${IN_CI ? "Failed" : "Skipped"}: ${error.message}`);
    process.exit(IN_CI ? 1 : 0);
  });
}

/** Throws unless this process runs under `offline`, so that no agent is ever started with a network. */
export function assertOffline() {
  const reachable = Object.keys(networkInterfaces()).filter((name) => name !== "lo");
  if (reachable.length > 0 || process.getuid?.() === 0 || !process.env.ANTEROOM_TEST_CACHE) {
    throw new Error("Run this through `npm run test:agents`, `npm run test:editor` or offline-main.ts.");
  }
}
