import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import colors from "picocolors";
import * as z from "zod";
import { disk } from "../../disk/disk";
import { replaceFile, uniqueName } from "../../disk/files";
import { readJson } from "../../disk/json";
import { shellCommand, tryCommand } from "../../engine/try";
import { Workspace } from "../../engine/workspace";
import { findWorkspaceRoot } from "../../engine/workspace-root";
import { selectionSchema } from "../../model/change";
import { messageOf } from "../../model/errors";
import { printable } from "../../model/text";
import { commandFrom } from "./command-line";

/*
 * What one of Anteroom's terminals runs. It travels in a file, because the editor expands `${…}` in a
 * terminal's arguments, and the file is used once, because the editor revives terminals after a restart.
 */
const jobSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("run"), line: z.string(), intent: z.string().optional() }),
  z.object({
    kind: z.literal("try"),
    lines: z.array(z.string()),
    id: z.string(),
    digest: z.string(),
    selection: selectionSchema.optional(),
  }),
]);
export type TerminalJob = z.infer<typeof jobSchema>;
const jobFileSchema = z.object({ root: z.string(), stateFolder: z.string(), job: jobSchema });

/** Returns the path that `worker.js` takes as its argument. */
export function writeTerminalJob({ root, store }: Workspace, job: TerminalJob): string {
  const folder = join(store.folder, "terminal-jobs");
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
    await (job.kind === "run" ? run(root, job) : runChecks(root, job));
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

async function run(root: string, { line, intent }: Extract<TerminalJob, { kind: "run" }>): Promise<void> {
  const options = intent ? [`--intent=${intent}`] : [];
  // Without -C, the command starts in the terminal's own folder.
  const place = findWorkspaceRoot(process.cwd()) === root ? [] : ["-C", root];
  const args = [join(__dirname, "cli.js"), ...place, "run", ...options, "--", ...commandFrom(line)];
  await once(spawn(process.execPath, args, { stdio: "inherit" }), "exit");
}

async function runChecks(root: string, job: Extract<TerminalJob, { kind: "try" }>): Promise<void> {
  const { lines, selection } = job;
  const workspace = new Workspace(root, {
    jevAccess: (): undefined => undefined,
    installation: __dirname,
    notify: (message): void => say(message, colors.yellow),
  });
  for (const line of lines) {
    say(`Running on a copy with the ${selection ? "ticked" : "proposed"} changes: ${line}`, colors.dim);
    const exitCode = await tryCommand(workspace, job, { ...shellCommand(line), selection, stdio: "inherit" });
    if (exitCode === 0) say("Passed.", colors.green);
    else say(`Failed with exit code ${exitCode}.`, colors.red);
  }
}

function say(message: string, paint: (text: string) => string): void {
  console.log(paint(printable(message)));
}
