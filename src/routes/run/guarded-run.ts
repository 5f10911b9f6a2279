import type { StdioOptions } from "node:child_process";
import { join, parse } from "node:path";
import pLimit from "p-limit";
import { uniqueName } from "../../disk/files";
import { advance } from "../../engine/judging";
import type { News } from "../../engine/ledger";
import { openTransaction, refresh } from "../../engine/revise";
import { areExperimentsDue } from "../../engine/run-checks";
import { listTransactions } from "../../engine/status";
import type { StoredTransaction } from "../../engine/stored-transaction";
import { asking } from "../../engine/task";
import type { Joining } from "../../engine/tasks";
import type { Locked, Workspace } from "../../engine/workspace";
import { messageOf } from "../../model/errors";
import type { WorkspacePath } from "../../model/paths";
import { isWaiting } from "../../model/states";
import { HIDDEN_ARE_READABLE, listSome } from "../../model/text";
import type { TaskRequest } from "../../model/transaction";
import { confine } from "../../sandbox/confine";
import { launch, type Running } from "../../sandbox/launch";
import { chooseSandbox, type IsolationChoice, type Sandbox } from "../../sandbox/sandbox";
import { SignalRelay } from "../../sandbox/signals";
import { Shadow } from "../../shadow/shadow";
import { Slot } from "../../shadow/slot";
import type { Watcher } from "../../shadow/watcher";
import { Claim } from "../../store/claim";
import { BeforeToolHooks } from "./before-tool-hooks";
import { Capture } from "./capture";
import type { Continued } from "./continuing";
import { Inbox } from "./inbox";
import { preambleFor, routeIn } from "./ledger-entries";
import { LiveRun } from "./live-run";
import { captureLateWork, captureLostRun, keepingWorkSafe } from "./lost-run";
import { Messenger } from "./messenger";
import type { Instrumented, Reporter } from "./reporter";

/** As a shell reports it. */
const COULD_NOT_START = 127;

export interface RunOptions {
  command: readonly string[];
  /** What the user says the run is for. */
  intent?: string;
  isolation: IsolationChoice;
  /** The name of the agent, if it starts a sandbox of its own. */
  sandboxedAgent?: string;
  /** The working directory, within the workspace. */
  folder: WorkspacePath;
  stdio: StdioOptions;
  /** Variables to set, and folders to hide where the sandbox can. */
  surroundings: { env: Record<string, string>; hidden: readonly string[] };
  /** For an agent that can report through hooks. */
  reporter?: Reporter;
  /** For one that cannot: the end of its output. */
  lastWords?: { take(): Promise<string | undefined> };
  /** Without this, the run starts a new task. */
  continued?: Continued;
  /** News that is in the command's own prompt. */
  prompted?: readonly News[];
  /** Ends the command. */
  stop?: AbortSignal;
  onPhase(phase: Phase, sandbox: Sandbox, reminders?: readonly string[]): void;
  /** The agent has left work that is due for experiments, under a guard that lets them run unasked. */
  onIdle?(id: string): void;
  /** For a run that leaves files to review. */
  beforeJudging?(id: string): Promise<void>;
}

export interface RunResult {
  /** The run's last transaction. */
  id: string;
  exitCode: number;
}

export type Phase = "copying" | "syncing" | "running" | "capturing" | "judging";

/** Runs a command on a shadow of the workspace, and holds what it changes. */
export async function guardedRun(workspace: Workspace, options: RunOptions): Promise<RunResult> {
  const { command, intent, folder, stdio, surroundings, reporter, continued } = options;
  const chosen = await chooseSandbox(workspace.store, options.isolation, options.sandboxedAgent);
  using slot = Slot.take(workspace.store, chosen.isolation);
  await captureLostRun(workspace, slot);
  const shadow = await Shadow.checkout(slot, {
    sandbox: chosen,
    work: continued?.held?.deltas,
    parked: continued?.task.parkedFolder,
    onStart: (isFirstCopy) => options.onPhase(isFirstCopy ? "copying" : "syncing", chosen),
    rescue: (leftovers) => captureLateWork(workspace, chosen, leftovers),
  });

  const runId = uniqueName();
  const inbox = reporter && new Inbox(join(slot.folder, "inbox"), reporter);
  const { session } = continued?.task ?? {};
  const place = {
    real: workspace.root,
    seen: shadow.agentRoot,
    folder,
    session: session?.agent === reporter?.agent ? session?.id : undefined,
  };
  const instrumented: Instrumented =
    reporter && inbox ? reporter.instrument(inbox.folder, place) : { command, env: {} };
  using _instruments = { [Symbol.dispose]: (): void => instrumented.cleanUp?.() };
  const { installation } = workspace.host;
  using sandbox = confine(chosen, shadow, { installation, exposed: inbox ? [inbox.folder] : [] });
  const joining = {
    agent: reporter?.agent ?? parse(command[0] ?? "").name,
    route: routeIn(sandbox),
    preamble: preambleFor(command, shadow, sandbox, reporter !== undefined, instrumented.gaps),
    launch: { command: [...command], folder },
  };
  const request = intent ? ({ text: intent, source: "user" } as const) : null;
  const task =
    continued?.task ?? (await workspace.write((locked) => workspace.tasks.start(locked, joining, request)));
  using runLock = new Claim(task.runLock);
  const stored = await workspace.write((locked) =>
    continued ? rejoin(locked, continued, joining, request) : openTransaction(locked, task),
  );
  const capture = await Capture.begin(shadow, stored, continued?.held?.revision ?? 0);
  using messenger = new Messenger(task, join(slot.folder, "feedback"), inbox, options.prompted);
  const live = new LiveRun(workspace, sandbox, shadow, capture, inbox, messenger, folder);
  using _hooks =
    reporter &&
    inbox &&
    new BeforeToolHooks(inbox.folder, (payload, signal) =>
      reporter.answer(payload, { stored: capture.stored, shadow }, signal),
    );

  const caveats = shadow.leavesHiddenReadable ? [`${HIDDEN_ARE_READABLE}.`] : [];
  options.onPhase("running", sandbox, [...caveats, ...unseenWork(stored)]);
  using watcher = shadow.watch(inbox?.folder);
  const exposed = [...(inbox ? [inbox.folder] : []), ...messenger.exposed];
  const env = { ...surroundings.env, ...instrumented.env, ...messenger.env };
  using signals = new SignalRelay();
  const running = launch(sandbox, shadow, {
    ...instrumented,
    env,
    runId,
    folder,
    stdio,
    exposed,
    hidden: surroundings.hidden,
    installation,
  });
  signals.target = running;
  options.stop?.addEventListener("abort", () => running.signal("SIGTERM"));
  using _shared = running.pid === undefined ? undefined : slot.shareWith(running.pid);
  using _outliving = running.pid === undefined ? undefined : new Claim(task.runLock, running.pid);
  const isDue = (id: string): boolean =>
    sandbox.isEnforced && areExperimentsDue(workspace.tasks.transaction(id));
  let idleTurn: number | undefined;
  const experimentIfDue = async (id: string): Promise<void> => {
    // Once for each turn, and not for each of the user's saves while the agent rests.
    if (!options.onIdle || task.turns.latest.turn === idleTurn || !isDue(id)) return;
    idleTurn = task.turns.latest.turn;
    // They run with what the agent has installed.
    await shadow.snapshot().park(task.parkedFolder);
    options.onIdle(id);
  };
  const { exitCode, judged } = await supervise(workspace, running, watcher, live, experimentIfDue);

  const lastWords = await options.lastWords?.take();
  options.onPhase("capturing", sandbox);
  const id = await keepingWorkSafe(slot, () => live.finish(exitCode, signals.wasSignalled, lastWords));
  for (const over of [sandbox, signals, messenger, runLock, continued]) over?.[Symbol.dispose]();
  workspace.store.announce();
  options.onPhase("judging", sandbox);
  await judged;
  if (workspace.tasks.transaction(id).isInHand && workspace.tasks.transaction(id).latest.stats.files > 0)
    await options.beforeJudging?.(id);
  await advance(workspace, id);
  if (!options.beforeJudging && isDue(id)) options.onIdle?.(id);
  return { id, exitCode };
}

/** Returns the transaction that the agent works on. */
async function rejoin(
  locked: Locked,
  { task, held }: Continued,
  joining: Joining,
  request: TaskRequest | null,
): Promise<StoredTransaction> {
  const transaction = held?.stored.id;
  task.note(
    { type: "joined", ...joining, transaction },
    ...(request ? [asking(request, held !== undefined, transaction)] : []),
  );
  if (!held) return openTransaction(locked, task);
  await task.record(locked, { type: "progressed", transaction: held.stored.id, to: { progress: "working" } });
  return held.stored;
}

/** Runs passes until the command ends. A pass that fails never ends the agent: the last scan still decides. */
async function supervise(
  workspace: Workspace,
  running: Running,
  watcher: Watcher,
  live: LiveRun,
  onPending: (id: string) => Promise<void>,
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
    await onPending(changed.id).catch(note);
    judging.clearQueue();
    void judging(() => advance(workspace, changed.id).catch(note));
  }
  // Problems are told only now, as the agent had the terminal.
  const judged = judging(() => {
    for (const problem of problems) workspace.host.notify(problem);
  });
  return { exitCode: await exited, judged };
}

/** An agent may take other tasks' edits for granted. */
function unseenWork({ workspace, id: own }: StoredTransaction): string[] {
  const waiting = listTransactions(workspace).transactions.filter(
    ({ id, state }) => id !== own && isWaiting(state),
  );
  if (waiting.length === 0) return [];
  const ids = listSome(waiting.map(({ id }) => id));
  return [
    `This run does not see changes that are still held: ${ids}. To go on with them: anteroom run --continue ID`,
  ];
}
