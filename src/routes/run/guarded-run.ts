import type { StdioOptions } from "node:child_process";
import { join, parse } from "node:path";
import pLimit from "p-limit";
import { uniqueName } from "../../disk/files";
import { advance } from "../../engine/judging";
import { openTransaction, refresh } from "../../engine/revise";
import { listTransactions } from "../../engine/status";
import type { Workspace } from "../../engine/workspace";
import { messageOf } from "../../model/errors";
import type { WorkspacePath } from "../../model/paths";
import { isWaiting } from "../../model/states";
import { listSome } from "../../model/text";
import { launch, type Running, requireCommand, SignalRelay } from "../../sandbox/launch";
import { chooseSandbox, type IsolationChoice, type Sandbox } from "../../sandbox/sandbox";
import { Shadow } from "../../shadow/shadow";
import { Slot } from "../../shadow/slot";
import type { Watcher } from "../../shadow/watcher";
import { Claim } from "../../store/claim";
import { Capture } from "./capture";
import { Inbox } from "./inbox";
import { preambleFor, routeIn } from "./ledger-entries";
import { LiveRun } from "./live-run";
import { captureLateWork, captureLostRun } from "./lost-run";
import type { Instrumented, Reporter } from "./reporter";

/** As a shell reports it. */
const COULD_NOT_START = 127;

export interface RunOptions {
  command: readonly string[];
  /** What the user says the run is for. */
  intent?: string;
  isolation: IsolationChoice;
  /** The working directory, within the workspace. */
  folder: WorkspacePath;
  stdio: StdioOptions;
  /** For an agent that can report through hooks. */
  reporter?: Reporter;
  onPhase(phase: Phase, sandbox: Sandbox, reminders?: readonly string[]): void;
}

export type Phase = "copying" | "syncing" | "running" | "capturing" | "judging";

/** Runs a command on a shadow of the workspace, and holds what it changes. Returns its last transaction. */
export async function guardedRun(
  workspace: Workspace,
  options: RunOptions,
): Promise<{ id: string; exitCode: number }> {
  const { command, intent, folder, stdio, reporter } = options;
  requireCommand(command);
  const sandbox = await chooseSandbox(workspace.store, options.isolation);
  using slot = Slot.take(workspace.store, sandbox.isolation);
  await captureLostRun(workspace, slot);
  const shadow = await Shadow.checkout(slot, {
    sandbox,
    onStart: (isFirstCopy) => options.onPhase(isFirstCopy ? "copying" : "syncing", sandbox),
    rescue: (leftovers) => captureLateWork(workspace, sandbox, leftovers),
  });

  const runId = uniqueName();
  const inbox = reporter && new Inbox(join(slot.folder, "inbox"), reporter);
  const instrumented: Instrumented =
    reporter && inbox ? reporter.instrument(command, inbox.folder) : { command, env: {} };
  using _instruments = { [Symbol.dispose]: (): void => instrumented.cleanUp?.() };
  const joining = {
    agent: reporter?.agent ?? parse(command[0] ?? "").name,
    route: routeIn(sandbox),
    preamble: preambleFor(command, shadow, sandbox, reporter !== undefined, instrumented.gaps),
  };
  const reminders = unseenWork(workspace);
  const request = intent ? ({ text: intent, source: "user" } as const) : null;
  const task = await workspace.write((locked) => workspace.tasks.start(locked, joining, request));
  using runLock = new Claim(task.runLock);
  const capture = await Capture.begin(
    shadow,
    await workspace.write((locked) => openTransaction(locked, task)),
  );
  using live = new LiveRun(workspace, sandbox, shadow, capture, inbox, folder);

  options.onPhase("running", sandbox, reminders);
  using watcher = shadow.watch(inbox?.folder);
  const exposed = inbox ? [inbox.folder] : [];
  using signals = new SignalRelay();
  const { installation } = workspace.host;
  const running = launch(sandbox, shadow, { ...instrumented, runId, folder, stdio, exposed, installation });
  signals.target = running;
  using _shared = running.pid === undefined ? undefined : slot.shareWith(running.pid);
  using _outliving = running.pid === undefined ? undefined : new Claim(task.runLock, running.pid);
  const { exitCode, judged } = await supervise(workspace, running, watcher, live);

  options.onPhase("capturing", sandbox);
  const id = await live.finish(exitCode, signals.wasSignalled);
  for (const over of [signals, live, runLock]) over[Symbol.dispose]();
  workspace.store.announce();
  options.onPhase("judging", sandbox);
  await judged;
  await advance(workspace, id);
  return { id, exitCode };
}

/** Runs passes until the command ends. A pass that fails never ends the agent: the last scan still decides. */
async function supervise(
  workspace: Workspace,
  running: Running,
  watcher: Watcher,
  live: LiveRun,
): Promise<{ exitCode: number; judged: Promise<void> }> {
  const problems = new Set<string>();
  const note = (error: unknown): void => void problems.add(messageOf(error));
  const exited = running.exited
    .catch((error: unknown) => {
      note(error);
      return COULD_NOT_START;
    })
    .finally(() => watcher[Symbol.dispose]());

  // Asking Jev takes a while, and must not hold up the agent's next turn.
  const judging = pLimit(1);
  for await (const due of watcher.passes()) {
    const id = await live.pass(due).catch(note);
    const changed = id ? await refresh(workspace, id).catch(note) : undefined;
    if (changed?.state !== "pending") continue;
    judging.clearQueue();
    void judging(() => advance(workspace, changed.id).catch(note));
  }
  // Problems are told only now, as the agent had the terminal.
  const judged = judging(() => {
    for (const problem of problems) workspace.host.notify(problem);
  });
  return { exitCode: await exited, judged };
}

/** An agent that resumes its conversation takes its earlier edits for granted. */
function unseenWork(workspace: Workspace): string[] {
  const waiting = listTransactions(workspace).transactions.filter(({ state }) => isWaiting(state));
  if (waiting.length === 0) return [];
  return [`This run does not see changes that are still held: ${listSome(waiting.map(({ id }) => id))}`];
}
