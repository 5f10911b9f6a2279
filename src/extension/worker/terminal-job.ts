import { spawn } from "node:child_process";
import { once } from "node:events";
import { openSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import colors from "picocolors";
import * as z from "zod";
import { disk } from "../../disk/disk";
import { readIfPresent, replaceFile, uniqueName } from "../../disk/files";
import { readJson } from "../../disk/json";
import { Cancelled } from "../../engine/experiments";
import { runChecks } from "../../engine/run-checks";
import type { Task } from "../../engine/task";
import { shellCommand, tryCommand } from "../../engine/try";
import { Workspace } from "../../engine/workspace";
import { findWorkspaceRoot } from "../../engine/workspace-root";
import { messageOf } from "../../model/errors";
import { HUNK_SECONDS } from "../../model/experiment";
import { printable } from "../../model/text";
import { Claim, liveClaims } from "../../store/claim";
import type { Store } from "../../store/store";
import { commandFrom } from "./typed-command";

/*
 * What one of Anteroom's terminals runs. It travels in a file, because the editor expands `${…}` in a
 * terminal's arguments, and the file is used once, because the editor revives terminals after a restart.
 */
const jobSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("run"),
    /** Without one, the agent of the task that it continues is resumed. */
    line: z.string().optional(),
    intent: z.string().optional(),
    continues: z.object({ id: z.string(), here: z.boolean(), resolve: z.boolean() }).optional(),
  }),
  z.object({
    kind: z.literal("try"),
    line: z.string(),
    id: z.string(),
    digest: z.string(),
  }),
  z.object({
    kind: z.literal("check"),
    id: z.string(),
    again: z.boolean().optional(),
    hunks: z.boolean().optional(),
  }),
]);
export type TerminalJob = z.infer<typeof jobSchema>;
type RunJob = Extract<TerminalJob, { kind: "run" }>;
const jobFileSchema = z.object({ root: z.string(), stateFolder: z.string(), job: jobSchema });

/** Has a claim for each run in one of these terminals, which holds the id of the terminal's own process. */
const RUNNING = "running";

function jobFolderOf(store: Store): string {
  return join(store.folder, "terminal-jobs");
}

/** Returns the path that `worker.js` takes as its argument. */
export function writeTerminalJob({ root, store }: Workspace, job: TerminalJob): string {
  const folder = jobFolderOf(store);
  const file = join(folder, `${uniqueName()}.json`);
  disk.ensureFolder(folder);
  replaceFile(file, JSON.stringify({ root, stateFolder: store.stateFolder, job }));
  return file;
}

export async function runTerminalJob(file: string): Promise<void> {
  // These keys are for the command, which shares the terminal.
  for (const signal of ["SIGINT", "SIGQUIT"]) process.on(signal, () => undefined);
  try {
    const found = readJson(file, jobFileSchema);
    if (!found) return;
    disk.remove(file);
    const { root, stateFolder, job } = found;
    process.env.ANTEROOM_HOME = stateFolder;
    if (job.kind === "check") return await check(workspaceAt(root), job);
    await (job.kind === "run" ? run(root, dirname(file), job) : tryLine(workspaceAt(root), job));
  } catch (error) {
    say(messageOf(error), colors.red);
  }
  if (process.stdin.isTTY) await stayOpen();
}

/** The editor closes a terminal with its process, and the last words must stay readable. */
async function stayOpen(): Promise<void> {
  try {
    process.stdin.setRawMode(true).resume();
    console.log(colors.dim("\nPress any key to close this terminal."));
    await once(process.stdin, "data");
    process.exit(0);
  } catch {
    // A shell with job control, run under mount isolation, cannot hand the keyboard back.
    console.log(colors.dim("\nThe command has ended. You can close this terminal."));
    setInterval(() => undefined, 2 ** 31 - 1);
  }
}

async function run(root: string, jobFolder: string, { line, intent, continues }: RunJob): Promise<void> {
  const options = [
    intent && `--intent=${intent}`,
    continues && `--continue=${continues.id}`,
    continues?.here && "--here",
    continues?.resolve && "--resolve",
  ].flatMap((option) => option || []);
  // Without -C, the command starts in the terminal's own folder.
  const place = findWorkspaceRoot(process.cwd()) === root ? [] : ["-C", root];
  const args = [
    join(__dirname, "cli.js"),
    ...place,
    "run",
    ...options,
    "--",
    ...(line ? commandFrom(line) : []),
  ];
  // The editor's program on Windows joins a console for its output alone.
  const isUnderCmd = process.env.ANTEROOM_JOB !== undefined;
  const keyboard = isUnderCmd ? openSync("\\\\.\\CONIN$", "r+") : "inherit";
  const env = { ...process.env, ANTEROOM_JOB: undefined };
  const cli = spawn(process.execPath, args, { env, stdio: [keyboard, "inherit", "inherit"] });
  const exited = once(cli, "exit");
  using claim = cli.pid === undefined ? undefined : new Claim(join(jobFolder, RUNNING), cli.pid);
  if (claim) replaceFile(claim.path, String(isUnderCmd ? process.ppid : process.pid));
  await exited;
}

/** The process of the terminal in which the task's run is under way, if that is one of Anteroom's. */
export function terminalRunning(store: Store, task: Task): number | undefined {
  const ownerOf = (claim: string): string => basename(claim).replace(/-[^-]*$/, "");
  const runners = liveClaims(task.runLock).map(ownerOf);
  const claim = liveClaims(join(jobFolderOf(store), RUNNING)).find((each) => runners.includes(ownerOf(each)));
  return claim === undefined ? undefined : Number(readIfPresent(claim)?.toString());
}

function workspaceAt(root: string): Workspace {
  return new Workspace(root, {
    jevAccess: (): undefined => undefined,
    installation: __dirname,
    notify: (message): void => say(message, colors.yellow),
  });
}

async function tryLine(workspace: Workspace, job: Extract<TerminalJob, { kind: "try" }>): Promise<void> {
  say(`Running on a copy with the ticked changes: ${job.line}`, colors.dim);
  const exitCode = await tryCommand(workspace, job, { ...shellCommand(job.line), stdio: "inherit" });
  if (exitCode === 0) say("Passed.", colors.green);
  else say(`Failed with exit code ${exitCode}.`, colors.red);
}

/** The review shows the results, so the terminal closes unless something goes wrong. */
async function check(
  workspace: Workspace,
  { id, again, hunks }: Extract<TerminalJob, { kind: "check" }>,
): Promise<void> {
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => stop.abort());
  const onStep = (step: string): void => say(`${step}…`, colors.dim);
  try {
    await runChecks(workspace, id, {
      again,
      hunkSeconds: hunks ? HUNK_SECONDS : undefined,
      stop: stop.signal,
      onStep,
    });
  } catch (error) {
    if (!(error instanceof Cancelled)) throw error;
  }
}

function say(message: string, paint: (text: string) => string): void {
  console.log(paint(printable(message)));
}
