import * as vscode from "vscode";
import * as z from "zod";
import { AnteroomError } from "../model/errors";
import { idSchema } from "../model/id";
import { workspacePathSchema } from "../model/paths";
import { isHeld, isRestorable, type State } from "../model/states";
import type { Connector } from "./agents/connector";
import type { Decisions } from "./decisions";
import type { EngineProcess } from "./engine-process";
import type { Folders, ReviewRef } from "./folders";
import type { Jev } from "./jev";
import { asText, describe, oneLine, showError, sizeOf, titleOf, withoutId } from "./messages";
import { openAllDiffs, openDiff } from "./native/diff-editor";
import type { MergeEditor } from "./native/merge-editor";
import { addressOf } from "./native/proposal-uri";
import type { Reports } from "./native/reports";
import type { ReviewPanel } from "./panel/review-panel";
import { pickOne } from "./quick-input";
import type { Sample } from "./sample";
import type { Terminals } from "./terminals/terminals";
import { overviewText } from "./views/overview-text";

const refSchema = z.object({ root: z.string(), id: idSchema, digest: z.string() });
const fileRefSchema = refSchema.extend({ path: workspacePathSchema });

/** What a command or a button of the panel can reach. */
export interface Parts {
  log: vscode.LogOutputChannel;
  engine: EngineProcess;
  folders: Folders;
  panel: ReviewPanel;
  decisions: Decisions;
  terminals: Terminals;
  jev: Jev;
  mergeEditor: MergeEditor;
  reports: Reports;
  sample: Sample;
  connector: Connector;
}

/** A string that it resolves to is shown to the user. */
type Handler = (argument: unknown) => unknown;

export function registerCommands(parts: Parts): vscode.Disposable {
  const registered = Object.entries(handlers(parts)).map(([name, handler]) =>
    vscode.commands.registerCommand(`anteroom.${name}`, async (argument: unknown) => {
      try {
        await parts.folders.ready;
        const outcome = await handler(argument);
        if (typeof outcome === "string") void vscode.window.showInformationMessage(asText(outcome));
      } catch (error) {
        if (error instanceof vscode.CancellationError) return;
        parts.engine.logError(error);
        showError(error);
      }
    }),
  );
  return vscode.Disposable.from(...registered);
}

/** Loaded late, as building its schemas would slow activation. */
export function loadSettings(): Promise<typeof import("./settings")> {
  return import("./settings");
}

function handlers(parts: Parts): Record<string, Handler> {
  const { engine, folders, panel, decisions, terminals, jev, reports, sample, connector, log } = parts;
  const inFolder =
    (act: (root: string) => unknown): Handler =>
    async (): Promise<unknown> => {
      const root = await folders.choose("Which folder?");
      return root === undefined ? undefined : act(root);
    };
  const onReview =
    (fits: (state: State) => boolean, act: (ref: ReviewRef) => unknown): Handler =>
    async (argument): Promise<unknown> => {
      const ref = refSchema.safeParse(argument).data ?? (await chooseReview(parts, fits, argument));
      try {
        return ref && (await act(ref));
      } catch (error) {
        throw ref ? withoutId(error, ref.id) : error;
      }
    };
  const always = (): boolean => true;

  return {
    startAgent: (): unknown => terminals.startAgent(),
    openReview: (argument): void => {
      const file = argument instanceof vscode.Uri ? addressOf(argument) : undefined;
      const ofFile = file && (file.isPinned ? file : { ...file, id: folders.restOf(file.id) });
      panel.show(refSchema.safeParse(argument).data ?? ofFile ?? folders.next ?? folders.list("runs")[0]);
    },
    nextReview: (): void => panel.showNext(),
    openSample: async (): Promise<void> => panel.show(await sample.create()),
    openFile: (argument): unknown => {
      const ref = fileRefSchema.parse(argument);
      return openDiff(engine, ref, ref);
    },
    openAll: onReview(always, (ref) => openAllDiffs(engine, ref)),

    commit: onReview(isHeld, (ref) => decisions.commit(ref)),
    discard: onReview(isHeld, (ref) => decisions.discard(ref)),
    requestChanges: onReview(isHeld, (ref) => decisions.requestChanges(ref)),
    try: onReview(isHeld, (ref) => terminals.tryCommand(ref)),
    check: onReview(isHeld, (ref) => terminals.runChecks(ref)),
    continue: onReview(isHeld, (ref) => terminals.continue(ref)),
    rewind: onReview(isHeld, async (ref) => {
      const turn = await chooseTurn(engine, ref);
      return turn === undefined ? undefined : decisions.rewind(ref, turn);
    }),
    undo: onReview(
      (state) => state === "committed",
      (ref) => decisions.undo(ref),
    ),
    restore: onReview(isRestorable, (ref) => decisions.restore(ref)),

    connectAgent: inFolder((root) => connector.connect(root)),
    disconnectAgent: inFolder((root) => connector.disconnect(root)),

    connectJev: inFolder((root) => jev.connect(root)),
    disconnectJev: inFolder((root) => jev.disconnect(root)),
    verifyJev: inFolder((root) => jev.verify(root)),
    retryJev: onReview(isHeld, (ref) => jev.retry(ref)),
    showJevRequest: onReview(always, (ref) => jev.showRequests(ref)),

    changeSettings: inFolder(async (root) => (await loadSettings()).changeSetting(engine, jev, root)),
    steerAgents: inFolder(async (root) => (await loadSettings()).steerAgents(engine, root)),
    openPolicy: inFolder(async (root) => (await loadSettings()).openPolicy(root)),
    showOverview: inFolder(async (root) => {
      const [overview, endpoint] = await Promise.all([engine.api.overview(root), engine.api.endpoint(root)]);
      await reports.show(
        "Anteroom Overview.md",
        overviewText(overview, endpoint, folders.find(root)?.snapshot),
      );
    }),
    doctor: inFolder(async (root) => {
      const options = {
        location: vscode.ProgressLocation.Window,
        title: "Anteroom is checking this machine",
      };
      await reports.show(
        "Anteroom Doctor.txt",
        await vscode.window.withProgress(options, () => engine.api.doctor(root)),
      );
    }),
    showLog: (): void => log.show(),
  };
}

/** The review that the user is looking at. Otherwise they choose one, as nothing is decided unnamed. */
async function chooseReview(
  { folders, panel }: Parts,
  fits: (state: State) => boolean,
  argument: unknown,
): Promise<ReviewRef | undefined> {
  const fitting = [...folders.list("held"), ...folders.list("history")].filter(({ state }) => fits(state));
  if (fitting.length === 0) throw new AnteroomError("invalid", "There is no review that this applies to.");
  const uri = argument instanceof vscode.Uri ? argument : vscode.window.activeTextEditor?.document.uri;
  const file = uri && addressOf(uri);
  const inView = file ?? panel.shown;
  const choices = fitting.map((record) => ({
    label: asText(titleOf(record)),
    description: asText(`${record.state} · ${describe(record)}`),
    record,
  }));
  const choice =
    choices.find(({ record }) => record.id === inView?.id) ??
    choices.find(({ record }) => file && record.id === folders.restOf(file.id)) ??
    (await pickOne(choices, { placeHolder: "Which review?", matchOnDescription: true }));
  return choice && refSchema.parse(choice.record);
}

async function chooseTurn(
  engine: EngineProcess,
  { root, id, digest }: ReviewRef,
): Promise<number | undefined> {
  const choices = (await engine.api.turns(root, id)).toReversed().map((each) => ({
    label: asText(`${each.turn}. ${oneLine(each.request ?? "") || "No prompt is known"}`),
    description: `${sizeOf(each.stats)}${each.digest === digest ? " · as the files are now" : ""}`,
    detail: each.reply && asText(oneLine(each.reply)),
    turn: each.turn,
  }));
  if (choices.length === 0)
    throw new AnteroomError("invalid", "The agent has not finished a turn on this yet.");
  const placeHolder = "The turn whose files to go back to. Your workspace is not changed";
  return (await pickOne(choices, { title: "Rewind", placeHolder }))?.turn;
}
