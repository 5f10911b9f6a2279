import type { StdioOptions } from "node:child_process";
import { join, parse } from "node:path";
import pLimit from "p-limit";
import { uniqueName } from "../../disk/files";
import { advance } from "../../engine/judging";
import { listTransactions } from "../../engine/review";
import type { Workspace } from "../../engine/workspace";
import { findOwnRepository } from "../../git/git";
import { messageOf } from "../../model/errors";
import type { WorkspacePath } from "../../model/paths";
import { isWaiting } from "../../model/states";
import { listSome } from "../../model/text";
import { chooseGuard, type Guard, type IsolationChoice, requireCommand } from "../../sandbox/choose";
import { launch, type Running } from "../../sandbox/launch";
import { SignalRelay } from "../../sandbox/signals";
import { moveInto } from "../../shadow/keep";
import { Shadow, scanShadow } from "../../shadow/shadow";
import { Slot } from "../../shadow/slots";
import { Wakeups } from "../../shadow/wakeups";
import { Capture } from "./capture";
import { Inbox } from "./inbox";
import { LiveRun } from "./live-run";
import { captureLateWork, captureLostRun } from "./lost-run";
import { preambleFor } from "./preamble";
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
  onPhase(phase: Phase, guard: Guard, reminders?: readonly string[]): void;
}

export type Phase = "copying" | "syncing" | "running" | "capturing" | "judging";

/** Runs a command on a shadow of the workspace, and holds what it changes. Returns its last transaction. */
export async function guardedRun(
  workspace: Workspace,
  options: RunOptions,
): Promise<{ id: string; exitCode: number }> {
  const { command, intent, folder, stdio, reporter } = options;
  requireCommand(command);
  const guard = await chooseGuard(workspace.store, options.isolation);
  using slot = Slot.take(workspace.store, guard.isolation);
  const shadow = await prepareShadow(workspace, slot, guard, options);

  const runId = uniqueName();
  const inbox = reporter && new Inbox(join(slot.folder, "inbox"), reporter);
  const instrumented: Instrumented =
    reporter && inbox ? reporter.instrument(command, inbox.folder) : { command, env: {} };
  using _instruments = { [Symbol.dispose]: (): void => instrumented.cleanUp?.() };
  const origin = {
    agent: reporter?.agent ?? parse(command[0] ?? "").name,
    route: { kind: "run", runId, isolation: guard.isolation, progress: "working" },
    request: intent ? ({ text: intent, source: "user" } as const) : null,
  } as const;
  const preamble = preambleFor(command, shadow, guard, reporter !== undefined, instrumented.gaps);
  const reminders = unseenWork(workspace);
  using capture = await workspace.exclusively(() => Capture.begin(workspace, shadow, origin, preamble));
  const live = new LiveRun(workspace, shadow, capture, inbox, folder);

  options.onPhase("running", guard, reminders);
  using wakeups = new Wakeups(shadow, inbox?.folder);
  const { bubblewrap } = guard;
  const exposed = inbox ? [inbox.folder] : [];
  using signals = new SignalRelay();
  const running = launch(shadow, {
    ...instrumented,
    runId,
    folder,
    stdio,
    bubblewrap,
    exposed,
    installation: workspace.host.installation,
  });
  signals.target = running;
  using _shared = running.pid === undefined ? undefined : slot.shareWith(running.pid);
  const { exitCode, judged } = await supervise(workspace, running, wakeups, live, capture);

  options.onPhase("capturing", guard);
  const id = await live.finish(origin.agent, exitCode, signals.wasSignalled);
  signals[Symbol.dispose]();
  options.onPhase("judging", guard);
  await judged;
  await advance(workspace, id);
  return { id, exitCode };
}

async function prepareShadow(
  workspace: Workspace,
  slot: Slot,
  guard: Guard,
  { onPhase }: RunOptions,
): Promise<Shadow> {
  const { store, root } = workspace;
  await captureLostRun(workspace, slot);
  const repository = findOwnRepository(root);
  const found = Shadow.find(store, slot.folder, repository);
  onPhase(found ? "syncing" : "copying", guard);
  const refusal = found && scanShadow(found);
  if (found && refusal) {
    workspace.host.notify(
      `${refusal.message} They are kept at ${moveInto(store.setAsideFolder, found.root, "tree")}.`,
    );
  } else if (found) {
    await captureLateWork(workspace, found);
  }
  const shadow =
    !refusal && found?.isWorthReusing()
      ? found
      : Shadow.create(store, slot.folder, repository, guard.isolation);
  shadow.reset(guard.bubblewrap?.hasOverlays ?? false);
  return shadow;
}

/** Runs passes until the command ends. A pass that fails never ends the agent: the last scan still decides. */
async function supervise(
  workspace: Workspace,
  running: Running,
  wakeups: Wakeups,
  live: LiveRun,
  capture: Capture,
): Promise<{ exitCode: number; judged: Promise<void> }> {
  const problems = new Set<string>();
  const note = (error: unknown): void => void problems.add(messageOf(error));
  const exited = running.exited
    .catch((error: unknown) => {
      note(error);
      return COULD_NOT_START;
    })
    .finally(() => wakeups[Symbol.dispose]());

  // Asking Jev takes a while, and must not hold up the agent's next turn.
  const judging = pLimit(1);
  for await (const due of wakeups.passes()) {
    const isDue = await live.pass(due).catch(note);
    if (isDue && judging.pendingCount === 0) void judging(() => advance(workspace, capture.id).catch(note));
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
