import { join } from "node:path";
import which from "which";
import { applyPlan, planConnection, planDisconnection } from "../../agents/connect/connect";
import { diagnose, diagnosisLines } from "../../agents/doctor/doctor";
import { reporterFor } from "../../agents/run/reporter";
import { callInRoots } from "../../agents/tools/multi-root";
import { STAGING_TOOLS } from "../../agents/tools/staging-tools";
import type { ToolResult } from "../../agents/tools/tool";
import { disk } from "../../disk/disk";
import { answerOffer } from "../../engine/check-offer";
import { commit } from "../../engine/commit";
import { previewCommit } from "../../engine/commit-preview";
import { configure } from "../../engine/configure";
import { changesOf } from "../../engine/content";
import { discard, restore } from "../../engine/decisions";
import { cancelChecks } from "../../engine/experiments";
import { installsAfter } from "../../engine/installs";
import { jevRequestsOf, retryJev } from "../../engine/judging";
import { markSeen, marksOf, requestChanges, setComment } from "../../engine/marks";
import { overviewOf } from "../../engine/overview";
import { reviewOf } from "../../engine/review";
import { bringHere, includeIgnored, resolveConflict, viewConflict } from "../../engine/reviewer-edits";
import { refresh } from "../../engine/revise";
import { rewind } from "../../engine/rewind";
import { requireCheckable } from "../../engine/run-checks";
import { transactionOf } from "../../engine/status";
import type { Seen } from "../../engine/tasks";
import { proposeUndo, undo, undoConflicts, whyGitStays } from "../../engine/undo";
import type { Workspace } from "../../engine/workspace";
import { parseCases } from "../../evidence/jev/cases";
import { endpointOf } from "../../evidence/jev/client";
import { verify } from "../../evidence/jev/verify";
import { formatVerifyReport } from "../../evidence/jev/verify-text";
import { AnteroomError } from "../../model/errors";
import { reachFor } from "../../model/review";
import { configuredChecks } from "../../model/settings";
import { awaitOutcome, proposeFromOutside } from "../../routes/staging/propose";
import { type Answer, answerQuestion } from "../../store/questions";
import { agentOf, knownAgents, writeWrapper } from "./agents";
import { runSample, takeOpenReviewMarker } from "./demo";
import { addComment, commentedPaths, commentsIn } from "./line-comments";
import { type EngineEvents, OpenWorkspaces, type Permissions, rootFor } from "./open-workspaces";
import { packAnswer, packReview, storeMark } from "./panel-content";
import { findingsIn, readProposed, saveProposed } from "./proposed-files";
import { listedFile } from "./snapshot";
import { writeTerminalJob } from "./terminal-job";
import { commandFrom } from "./typed-command";

const BUILT_IN_CASES = join(__dirname, "..", "media", "verify-cases.json");

/** From the editor to the worker. Most calls are the engine's own, with a root in place of its workspace. */
export class EngineApi {
  /** By an id that the editor gives each, as an abort signal cannot cross the wire. */
  private readonly cancellableCalls = new Map<string, AbortController>();
  private readonly workspaces: OpenWorkspaces;

  constructor(private readonly editor: () => EngineEvents) {
    this.workspaces = new OpenWorkspaces(editor);
  }

  readonly rootFor = rootFor;
  readonly open = (root: string): Promise<void> => this.workspaces.open(root);
  readonly close = (root: string): void => this.workspaces.close(root);
  readonly permit = (permissions: Permissions): void => this.workspaces.permit(permissions);
  readonly advanceAgain = (): void => this.workspaces.advanceAgain();
  readonly recover = (): Promise<void> => this.workspaces.recover();
  readonly filesChanged = (files: readonly string[]): Promise<void> => this.workspaces.filesChanged(files);

  readonly packReview = this.inWorkspace(packReview);
  readonly packAnswer = this.inWorkspace(packAnswer);
  readonly storeMark = this.inWorkspace(storeMark);
  readonly record = this.inWorkspace(transactionOf);
  readonly files = this.inWorkspace((workspace, { id, digest }: Required<Seen>) =>
    changesOf(workspace, id, digest).map(listedFile),
  );
  readonly refresh = this.inWorkspace(refresh);
  readonly overview = this.inWorkspace(overviewOf);
  readonly doctor = this.inWorkspace(async (workspace) =>
    diagnosisLines(await diagnose(workspace)).join("\n"),
  );
  readonly settings = this.inWorkspace(({ store }) => store.settings.read());
  readonly configure = this.inWorkspace(configure);
  readonly answerQuestion = this.inWorkspace(({ store }, id: string, answer: Answer) =>
    answerQuestion(store, id, answer),
  );
  readonly configuredChecks = this.inWorkspace(({ store }) => configuredChecks(store.settings.read()));
  readonly answerOffer = this.inWorkspace(answerOffer);
  readonly requireCheckable = this.inWorkspace(requireCheckable);
  readonly cancelChecks = this.inWorkspace(cancelChecks);

  readonly commitReach = this.inWorkspace((workspace, id: string) => reachFor(reviewOf(workspace, id)));
  readonly previewCommit = this.inWorkspace(previewCommit);
  readonly commit = this.inWorkspace(commit);
  readonly discard = this.inWorkspace(discard);
  readonly undo = this.inWorkspace(undo);
  readonly undoConflicts = this.inWorkspace(undoConflicts);
  readonly proposeUndo = this.inWorkspace(proposeUndo);
  readonly whyGitStays = this.inWorkspace(whyGitStays);
  readonly restore = this.inWorkspace(restore);
  readonly rewind = this.inWorkspace(rewind);
  readonly turns = this.inWorkspace((workspace, id: string) => reviewOf(workspace, id).turns);
  readonly agentOf = this.inWorkspace(agentOf);
  readonly requestChanges = this.inWorkspace(requestChanges);

  readonly marks = this.inWorkspace(marksOf);
  readonly markSeen = this.inWorkspace(markSeen);
  readonly commentedPaths = this.inWorkspace(commentedPaths);
  readonly commentsIn = this.inWorkspace(commentsIn);
  readonly addComment = this.inWorkspace(addComment);
  readonly setComment = this.inWorkspace(setComment);

  readonly readProposed = this.inWorkspace(readProposed);
  readonly saveProposed = this.inWorkspace(saveProposed);
  readonly findingsIn = this.inWorkspace(findingsIn);
  readonly bringHere = this.inWorkspace(bringHere);
  readonly includeIgnored = this.inWorkspace(includeIgnored);
  readonly installs = this.inWorkspace((workspace, id: string) =>
    installsAfter(workspace.tasks.transaction(id)),
  );
  readonly viewConflict = this.inWorkspace(viewConflict);
  readonly resolveConflict = this.inWorkspace(resolveConflict);

  readonly jevProgress = this.inWorkspace((workspace, id: string) => reviewOf(workspace, id).jev);
  readonly retryJev = this.inWorkspace(retryJev);
  readonly jevRequests = this.inWorkspace(jevRequestsOf);
  readonly endpoint = this.inWorkspace(({ store }) =>
    endpointOf({ baseUrl: process.env.TYPESAFE_BASE_URL }, store.settings.read()),
  );

  readonly knownAgents = knownAgents;
  readonly planConnection = this.inWorkspace(planConnection);
  readonly planDisconnection = this.inWorkspace(planDisconnection);
  readonly applyPlan = this.inWorkspace(applyPlan);
  readonly writeWrapper = this.inWorkspace(writeWrapper);
  readonly proposeFromOutside = this.inWorkspace(proposeFromOutside);
  readonly awaitOutcome = this.inWorkspace((workspace, callId: string, id: string) =>
    this.cancellable(callId, (signal) => awaitOutcome(workspace, id, signal)),
  );

  readonly writeTerminalJob = this.inWorkspace(writeTerminalJob);
  readonly takeOpenReviewMarker = this.inWorkspace(takeOpenReviewMarker);
  readonly runSample = runSample;

  closeAll(): void {
    for (const call of this.cancellableCalls.values()) call.abort();
    this.workspaces.closeAll();
  }

  callTool(callId: string, roots: readonly string[], name: string, input: unknown): Promise<ToolResult> {
    const tool = STAGING_TOOLS.find((tool) => tool.name === name);
    if (!tool) throw new AnteroomError("invalid", `There is no tool ${name}.`);
    const sessions = roots.map((root) => this.workspaces.find(root).chatSession());
    return this.cancellable(callId, (signal) => callInRoots(sessions, tool, input, signal));
  }

  cancel(callId: string): void {
    this.cancellableCalls.get(callId)?.abort();
  }

  /** Those of the programs that are on the PATH. */
  installed(programs: readonly string[]): string[] {
    return programs.filter((program) => this.locate(program));
  }

  /** The program's whole path, if it is on the PATH. */
  locate(program: string): string | undefined {
    return which.sync(program, { nothrow: true }) ?? undefined;
  }

  /** Whether this command's hooks will report what the user asks of it. */
  reportsPrompts(line: string): boolean {
    return reporterFor(commandFrom(line), __dirname) !== undefined;
  }

  /** The report, on the built-in cases or on those of a file. */
  verify(root: string, callId: string, file = BUILT_IN_CASES): Promise<string> {
    const { store } = this.workspaces.find(root).workspace;
    const { key } = this.workspaces;
    return this.cancellable(callId, async (cancelled) => {
      const report = await verify({
        cases: parseCases(disk.read(file)),
        settings: store.settings.read(),
        access: key,
        store,
        signal: key?.withdrawn ? AbortSignal.any([cancelled, key.withdrawn]) : cancelled,
        onProgress: this.editor().progress,
      });
      return formatVerifyReport(report);
    });
  }

  private async cancellable<Result>(
    callId: string,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const call = new AbortController();
    this.cancellableCalls.set(callId, call);
    try {
      return await work(call.signal);
    } finally {
      this.cancellableCalls.delete(callId);
    }
  }

  private inWorkspace<Args extends unknown[], Result>(
    call: (workspace: Workspace, ...args: Args) => Result,
  ): (root: string, ...args: Args) => Result {
    return (root, ...args): Result => call(this.workspaces.find(root).workspace, ...args);
  }
}
