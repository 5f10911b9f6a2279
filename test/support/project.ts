import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished, vi } from "vitest";
import { removeTree } from "../../src/disk/files";
import { Workspace } from "../../src/engine/workspace";
import type { JevAccess } from "../../src/evidence/jev/client";
import { CLI, DIST } from "./built";
import { snapshot } from "./snapshot";

export { CLI, DIST, snapshot };

export type Files = Record<string, string | Uint8Array>;

const WITHOUT_PRIVILEGES = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"];

/** A temporary workspace with its own home and state folder, removed when the test ends. */
export class Project {
  readonly temp = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "anteroom-")));
  readonly stateFolder = join(this.temp, "state");
  root = join(this.temp, "project");
  /** All that a command gets. */
  readonly env: Record<string, string> = {
    PATH: process.env.PATH ?? "",
    HOME: join(this.temp, "home"),
    ANTEROOM_HOME: this.stateFolder,
    GIT_CONFIG_NOSYSTEM: "1",
    NODE_OPTIONS: process.env.CODE_CACHE_OPTION ?? "",
  };
  /** Whether the command line is held to files' modes, as an ordinary user is, even when root runs the tests. */
  isOrdinaryUser = false;
  readonly notices: string[] = [];
  private readonly children: ChildProcess[] = [];

  constructor(files: Files = {}, { git = false } = {}) {
    fs.mkdirSync(this.root);
    this.write({
      "../home/.gitconfig": "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n",
    });
    this.write(files);
    if (git) this.sh("git init -q && git add -A && git commit -q --allow-empty -m base");
    onTestFinished(async () => {
      const running = this.children.filter((child) => child.exitCode === null && child.signalCode === null);
      for (const child of running) process.kill(-(child.pid as number), "SIGKILL");
      await Promise.all(running.map((child) => once(child, "exit")));
      // A process that is no child of ours, such as one on a closed terminal, may still be ending.
      await vi.waitFor(() => removeTree(this.temp), { timeout: 30_000 });
    });
  }

  path(path: string) {
    return join(this.root, path);
  }

  write(files: Files) {
    for (const [path, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(this.path(path)), { recursive: true });
      fs.writeFileSync(this.path(path), content);
    }
  }

  /** Undefined when there is no such file. */
  read(path: string) {
    return fs.existsSync(this.path(path)) ? fs.readFileSync(this.path(path), "utf8") : undefined;
  }

  /** Runs a shell script in the real workspace, as the user. */
  sh(script: string) {
    return execFileSync("sh", ["-ec", script], {
      cwd: this.root,
      env: this.env,
      encoding: "utf8",
      stdio: "pipe",
    });
  }

  /** Every name, mode, target and byte, `.git` included unless left out. */
  snapshot({ git = true } = {}) {
    return snapshot(this.root, git);
  }

  /** The engine, in this process. */
  workspace(jevAccess?: JevAccess) {
    const host = {
      jevAccess: () => jevAccess,
      installation: DIST,
      notify: (message: string) => this.notices.push(message),
    };
    return new Workspace(this.root, host, this.stateFolder);
  }

  /** Starts the built command line in a process group of its own. */
  start(args: readonly string[], { cwd = this.root, env = {} } = {}) {
    const wrapper = this.isOrdinaryUser && process.getuid?.() === 0 ? WITHOUT_PRIVILEGES : [];
    const [program, ...rest] = [...wrapper, process.execPath, CLI, ...args];
    const child = spawn(program as string, rest, {
      cwd,
      env: { ...this.env, ...env },
      detached: true,
    });
    this.children.push(child);
    return child;
  }

  async cli(
    args: readonly string[],
    options: { input?: string | Uint8Array; cwd?: string; env?: object } = {},
  ) {
    const child = this.start(args, options);
    child.stdin.on("error", () => undefined).end(options.input);
    const [stdout, stderr, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "exit"),
    ]);
    return { code: code as number, stdout, stderr };
  }

  /** A verb's JSON, with its exit code as `code`. */
  async json(...args: string[]) {
    const { code, stdout, stderr } = await this.cli(["--json", ...args]);
    if (stdout === "") throw new Error(`anteroom ${args.join(" ")} printed nothing: ${stderr}`);
    const value = JSON.parse(stdout);
    return Array.isArray(value) ? value : { ...value, code, stderr };
  }

  /** Holds what a shell script does. */
  run(script: string, isolation = "copy", ...options: string[]) {
    return this.json("run", "--isolation", isolation, ...options, "--", "sh", "-ec", script);
  }
}
