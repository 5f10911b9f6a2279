/*
 * Writes the fixtures of the migration's tests: `tsx test/tools/record-format-1.ts DIST`, where DIST is the build
 * of a163a1f, the last version of format 1. It needs git and bubblewrap. Each fixture is one workspace and its store
 * as that build left them, and what that build then said of them.
 */
import { deepStrictEqual } from "node:assert";
import { type ChildProcess, execFileSync, fork, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { createBirpc } from "birpc";
import { removeTree } from "../../src/disk/files";
import { readTree } from "../commit/support/trees";
import { FIXTURES, PLACEHOLDERS, type Recording } from "../migration/fixtures";
import { startJevServer } from "../support/jev-server";

if (!process.argv[2]) throw new Error("Usage: tsx test/tools/record-format-1.ts DIST");
const dist = resolve(process.argv[2]);
const cli = join(dist, "cli.js");
const NUMBERS = Array.from({ length: 20 }, (_, index) => `line ${index + 1}\n`).join("");

/** Loaded before the command line, which it kills as soon as a file has been renamed to a name that matches. */
const KILLER = `const fs = require("node:fs");
const { renameSync } = fs;
fs.renameSync = (from, to) => {
  renameSync(from, to);
  if (new RegExp(process.env.DIE_AFTER).test(to)) process.kill(process.pid, "SIGKILL");
};`;

class Scene {
  readonly temp = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "anteroom-record-")));
  readonly root = join(this.temp, "project");
  readonly state = join(this.temp, "state");
  readonly env = { PATH: process.env.PATH, HOME: join(this.temp, "home"), ANTEROOM_HOME: this.state };
  /** What the tests call each transaction. */
  readonly ids: Record<string, string> = {};

  write(files: Record<string, string>) {
    for (const [path, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(join(this.root, path)), { recursive: true });
      fs.writeFileSync(join(this.root, path), content);
    }
  }

  sh(script: string) {
    execFileSync("sh", ["-ec", script], { cwd: this.root, env: this.env });
  }

  start(args: string[], env = {}) {
    return spawn(process.execPath, [cli, ...args], {
      cwd: this.root,
      env: { ...this.env, ...env },
      detached: true,
    });
  }

  async output(args: string[], { input = "", env = {} } = {}) {
    const child = this.start(args, env);
    child.stdin.end(input);
    const [stdout] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    return stdout;
  }

  async json(...args: string[]) {
    return JSON.parse(await this.output(["--json", ...args]));
  }

  async run(name: string, script: string, { isolation = "mount", env = {} } = {}) {
    const args = [
      "--json",
      "run",
      "--isolation",
      isolation,
      "--intent",
      `Make ${name}`,
      "--",
      "sh",
      "-ec",
      script,
    ];
    this.ids[name] = JSON.parse(await this.output(args, { env })).id;
    return this.ids[name];
  }

  async newest(name: string, isReady = (_: { state: string; id: string }) => true) {
    for (;;) {
      const [record] = await this.json("list");
      if (record && !Object.values(this.ids).includes(record.id) && isReady(record)) {
        this.ids[name] = record.id;
        return record.id;
      }
      await sleep(100);
    }
  }

  async killDuring(args: string[], lastName: string) {
    const killer = join(this.temp, "killer.cjs");
    fs.writeFileSync(killer, KILLER);
    await this.output(args, { env: { NODE_OPTIONS: `--require ${killer}`, DIE_AFTER: lastName } });
  }

  /** What only the editor can do, through its worker. */
  async inEditor(work: (api) => Promise<unknown>) {
    const child = fork(join(dist, "worker.js"), { env: this.env, execArgv: [], serialization: "advanced" });
    const ignore = () => undefined;
    const api = createBirpc(
      { listed: ignore, touched: ignore, notify: ignore, logError: console.error },
      { post: (message) => child.send(message), on: (listener) => child.on("message", listener) },
    );
    await api.open(this.root);
    await work(api);
    child.disconnect();
    await once(child, "exit");
  }

  hook(event: string, payload: object, waitSeconds = 60) {
    const common = { session_id: "one", transcript_path: "", cwd: this.root, hook_event_name: event };
    const input = JSON.stringify({ ...common, ...payload });
    return this.output(["hook", "claude", event, "--wait", `${waitSeconds}`], { input });
  }

  async record(): Promise<Recording> {
    const [name] = fs.readdirSync(join(this.state, "workspaces"));
    const folder = join(this.state, "workspaces", name);
    // The shadow of a run that has ended is only a cache, and a claim names a process of this machine.
    const isKept = (path: string) =>
      path.startsWith("shadows/")
        ? fs.existsSync(join(folder, "shadows", path.split("/")[1], "run.json")) && !path.endsWith(".claim")
        : !path.endsWith(".claim");
    const store = Object.fromEntries(Object.entries(readTree(folder)).filter(([path]) => isKept(path)));
    const project = Object.fromEntries(
      Object.entries(readTree(this.root)).filter(([path]) => !/^\.git(\/|$)/.test(path)),
    );
    const recovered = await this.json("recover");
    const [list, log] = [await this.json("list"), await this.json("log")];
    const shown = {};
    for (const { id } of list) {
      const review = await this.json("show", id);
      const requests = review.verdict ? await this.json("show", id, "--jev-request") : undefined;
      shown[id] = { review, patch: await this.output(["show", id, "--patch"]), requests };
    }
    const answers = { recovered, list, log, shown, settings: await this.json("config", "get") };
    const recording = JSON.stringify({ ids: this.ids, project, store, answers })
      .replaceAll(folder, PLACEHOLDERS.store)
      .replaceAll(this.root, PLACEHOLDERS.root);
    deepStrictEqual(recording.includes(this.temp), false);
    return JSON.parse(recording);
  }
}

async function kill(child: ChildProcess) {
  process.kill(-child.pid, "SIGKILL");
  await once(child, "exit");
}

async function history(scene: Scene) {
  const { ids } = scene;
  const numbered = ["merged.txt", "stale.txt", "edited.txt", "moved.txt"].map((name) => [
    name,
    `${name}\n${NUMBERS}`,
  ]);
  scene.write({
    ...Object.fromEntries(numbered),
    ".gitignore": ".env\n",
    ".anteroom/policy.json": '{ "protectedPaths": ["infra/"] }\n',
    "../home/.gitconfig": "[user]\nname = Test\nemail = test@example.com\n",
  });
  scene.sh("git init -q -b main && git add -A && git commit -q -m base");
  const decide = async (name: string, ...verbs: string[]) => {
    for (const verb of verbs) await scene.json(verb, ids[name]);
  };
  const splitOff = async (name: string, rest: string, path: string) => {
    ids[rest] = (await scene.json("commit", ids[name], "--only", path)).restIn;
  };
  await scene.json("config", "set", "storage.keepDays", "36500");

  await scene.run(
    "committed",
    "mkdir docs; mv moved.txt docs/; printf '\\0\\1\\377' > data.bin; echo true > run.sh; chmod +x run.sh; ln -s run.sh link",
  );
  await decide("committed", "commit");
  await scene.run("undone", "echo undone > undone.txt");
  await decide("undone", "commit", "undo");
  await scene.json("discard", await scene.run("discarded", "echo no > discarded.txt"), "--reason", "Not now");
  await scene.run("restored", "echo back > restored.txt");
  await decide("restored", "discard", "restore");
  await scene.run("empty", "exit 3");
  await scene.run("denied", "mkdir infra; echo x > infra/main.tf");
  await scene.run("copied", "echo copied > copied.txt", { isolation: "copy" });
  await scene.run("leftOut", "echo A=1 > .env; echo x > left.txt; git add left.txt; git commit -qm left");

  await scene.run("whole", "for n in 1 2 3; do echo $n > part$n.txt; done");
  await splitOff("whole", "middle", "part1.txt");
  await splitOff("middle", "rest", "part2.txt");
  await scene.run("restoredWhole", "echo a > half-a.txt; echo b > half-b.txt");
  await splitOff("restoredWhole", "otherHalf", "half-a.txt");
  await decide("restoredWhole", "undo", "restore");

  await scene.run("merged", "sed -i 's/^line 2$/agent/' merged.txt");
  await scene.run("stale", "sed -i 's/^line 2$/agent/' stale.txt");
  await scene.run("arrived", "echo same > arrived.txt");
  scene.sh(
    "sed -i 's/^line 18$/user/' merged.txt; sed -i 's/^line 2$/user/' stale.txt; echo same > arrived.txt",
  );

  await scene.run("edited", "sed -i 's/^line 2$/agent/' edited.txt");
  await scene.json("try", ids.edited, "--", "grep", "reviewer", "edited.txt");
  await scene.inEditor(async (api) => {
    const address = { id: ids.edited, path: "edited.txt", side: "proposed" };
    const { bytes, origin } = await api.readProposed(scene.root, address);
    const edited = Buffer.from(Buffer.from(bytes).toString().replace("line 9\n", "reviewer\n"));
    await api.saveProposed(scene.root, address, edited, origin);
    const request = { note: "Say why.", comments: [], rejected: [] };
    await api.sendChangeRequest(scene.root, await api.record(scene.root, ids.edited), request);
  });

  const patch = "--- /dev/null\n+++ b/proposed.txt\n@@ -0,0 +1 @@\n+proposed\n";
  ids.proposed = JSON.parse(
    await scene.output(["--json", "propose", "--intent", "A claim"], { input: patch }),
  ).id;
  for (const id of Object.values(ids)) await scene.json("show", id);
}

/** In `enforce`, with Jev's approval of all but one, so that each waits for a reason of its own. */
async function judged(scene: Scene) {
  const jev = await startJevServer();
  const { env } = jev;
  scene.write({ ".gitignore": ".env\n" });
  await scene.json("config", "set", "jev.mode", "enforce");
  await scene.run("applied", "echo yes > applied.txt", { env });
  jev.replyOnce({ decision: "reject", concern: "unsafe_change" });
  await scene.run("rejected", "echo no > rejected.txt", { env });
  await scene.run("copied", "echo copied > copied.txt", { env, isolation: "copy" });
  await scene.run("failed", "echo failed > failed.txt; exit 1", { env });
  await scene.run("uncarried", "echo x > uncarried.txt; mkfifo pipe", { env });
  await scene.json("config", "set", "checks.required", "test ! -e checked.txt");
  await scene.run("checked", "echo checked > checked.txt", { env });
  await scene.json("config", "set", "checks.required");
  await scene.json("config", "set", "jev.mode", "advise");
  const run = scene.start(["run", "--intent", "Make two things", "--", "sh"], env);
  run.stdin.write("echo first > first.txt\n");
  await scene.json("discard", await scene.newest("first"));
  run.stdin.end("while [ -e first.txt ]; do sleep 0.1; done; echo second > remainder.txt\n");
  await once(run, "exit");
  await scene.newest("remainder");
  await scene.run("clean", "echo clean > clean.txt", { env });
  await scene.run("restored", "echo back > restored.txt", { env });
  for (const verb of ["discard", "restore"]) await scene.json(verb, scene.ids.restored);
  await scene.json("config", "set", "checks.required", "test ! -e checked.txt");
  await scene.json("config", "set", "jev.mode", "enforce");
  await jev.close();
}

async function conversation(scene: Scene) {
  scene.write({ "notes.txt": "one\n" });
  await scene.json("connect", "claude", "--hooks", "--yes");
  const write = (name: string) => ({
    tool_name: "Write",
    tool_input: { file_path: join(scene.root, `${name}.txt`), content: `${name}\n` },
  });
  const leaveWaiting = async (name: string) => {
    await scene.hook("PreToolUse", write(name), 1);
    return scene.newest(name);
  };
  const approve = async (name: string) => {
    const answered = scene.hook("PreToolUse", write(name));
    await scene.json("commit", await scene.newest(name));
    await answered;
  };
  await scene.hook("UserPromptSubmit", { prompt: "Add the first files" });
  await approve("written");
  scene.write({ "written.txt": "written\n" });
  await scene.hook("PostToolUse", { ...write("written"), tool_response: {} });
  await scene.json("discard", await leaveWaiting("told"), "--reason", "Old news");
  await scene.hook("UserPromptSubmit", { prompt: "Add the other files" });
  await leaveWaiting("waiting");
  await scene.json("discard", await leaveWaiting("untold"), "--reason", "Fresh news");
  await approve("approved");
  removeTree(join(scene.root, ".claude"));
}

const cutCommit = (lastName: string) => async (scene: Scene) => {
  scene.write({ "a.txt": "old a\n", "b.txt": "old b\n", "c.txt": "old c\n" });
  const id = await scene.run("cut", "for n in a b c; do echo new $n > $n.txt; done", { isolation: "copy" });
  await scene.killDuring(["commit", id, "--only", "a.txt", "b.txt"], lastName);
};

const killedRun = (isolation: string) => async (scene: Scene) => {
  scene.write({ "notes.txt": "one\n", "gone.txt": "gone\n" });
  const run = scene.start(["run", "--isolation", isolation, "--intent", "Work on", "--", "sh"]);
  run.stdin.write("echo early > early.txt\n");
  await scene.newest("killed");
  // From here on, nothing is captured.
  process.kill(run.pid, "SIGSTOP");
  run.stdin.write("echo two >> notes.txt; rm gone.txt; echo late > late.txt; echo done\n");
  await once(run.stdout, "data");
  await kill(run);
};

async function killedSession(scene: Scene) {
  scene.write({ "notes.txt": "one\n" });
  const options = { command: process.execPath, args: [cli, "mcp"], cwd: scene.root, env: scene.env };
  const [client, transport] = [new Client({ name: "test", version: "1" }), new StdioClientTransport(options)];
  await client.connect(transport);
  await client.callTool({ name: "anteroom_read", arguments: { path: "notes.txt" } });
  for (const path of ["first.txt", "second.txt"])
    await client.callTool({ name: "anteroom_write", arguments: { path, content: "staged\n" } });
  await scene.newest("open");
  process.kill(transport.pid, "SIGKILL");
  await client.close();
}

const SCENES = {
  history,
  judged,
  conversation,
  "commit-cut-early": cutCommit("-1\\.old$"),
  "commit-cut-late": cutCommit("roll-forward"),
  "run-killed-in-copy": killedRun("copy"),
  "run-killed-in-mount": killedRun("mount"),
  "session-killed": killedSession,
};

async function main() {
  process.umask(0o022);
  for (const [name, play] of Object.entries(SCENES)) {
    const scene = new Scene();
    await play(scene);
    fs.writeFileSync(join(FIXTURES, `${name}.json`), `${JSON.stringify(await scene.record(), null, 1)}\n`);
    removeTree(scene.temp);
    console.log(name);
  }
}
void main();
