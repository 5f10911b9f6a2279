import { join, relative, resolve } from "node:path";
import { inspect } from "node:util";
import which from "which";
import { applyPlan, planConnection, planDisconnection } from "../../agents/connect/connect";
import { renewLaunchers } from "../../agents/connect/launchers";
import { diagnose, diagnosisLines } from "../../agents/doctor/doctor";
import { reporterFor } from "../../agents/run/reporter";
import { callInRoots } from "../../agents/tools/multi-root";
import { STAGING_TOOLS } from "../../agents/tools/staging-tools";
import type { ToolResult } from "../../agents/tools/tool";
import { disk } from "../../disk/disk";
import { pathWithin, realPathSoFar } from "../../disk/files";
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
import { Workspace } from "../../engine/workspace";
import { findWorkspaceRoot } from "../../engine/workspace-root";
import { endpointOf, type JevKey } from "../../evidence/jev/client";
import { formatVerifyReport, parseCases, verify } from "../../evidence/jev/verify";
import { OlderVersionAtWork } from "../../migration/older-processes";
import { AnteroomError, messageOf } from "../../model/errors";
import { reachFor } from "../../model/review";
import { configuredChecks } from "../../model/settings";
import { awaitOutcome, proposeFromOutside } from "../../routes/staging/propose";
import { type Answer, answerQuestion } from "../../store/questions";
import { agentOf, knownAgents, writeWrapper } from "./agents";
import { runSample, takeOpenReviewMarker } from "./demo";
import { type EditorNetwork, fetchIn } from "./editor-fetch";
import { addComment, commentedPaths, commentsIn } from "./line-comments";
import { packAnswer, packReview, storeMark } from "./panel-content";
import { findingsIn, readProposed, saveProposed } from "./proposed-files";
import { listedFile, type Snapshot } from "./snapshot";
import { commandFrom, writeTerminalJob } from "./terminal-job";
import { WatchedWorkspace } from "./watched-workspace";

const REOPEN_MS = 2000;

const BUILT_IN_CASES = join(__dirname, "..", "media", "verify-cases.json");

/** From the worker to the editor. `root` is a folder as the editor spells it. */
export interface EngineEvents extends EditorNetwork {
  snapshotChanged(root: string, snapshot: Snapshot): void;
  reviewsChanged(root: string): void;
  notify(message: string): void;
  logError(text: string): void;
  progress(done: number, total: number): void;
}

export interface Permissions {
  isTrusted: boolean;
  apiKey: string | undefined;
}

/** From the editor to the worker. Most calls are the engine's own, with a root in place of its workspace. */
export class EngineApi {
  private readonly watched = new Map<string, WatchedWorkspace | { failure: unknown }>();
  /** By an id that the editor gives each, as an abort signal cannot cross the wire. */
  private readonly cancellableCalls = new Map<string, AbortController>();
  private isTrusted = false;
  private key: JevKey | undefined;
  private withdrawal = new AbortController();

  constructor(private readonly editor: () => EngineEvents) {}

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

  /** The workspace that a folder of the window is in, spelled as the editor would spell it. */
  rootFor(folder: string): string {
    const root = findWorkspaceRoot(folder);
    const spelled = resolve(folder, relative(realPathSoFar(folder), root));
    return realPathSoFar(spelled) === root ? spelled : root;
  }

  async open(root: string): Promise<void> {
    this.close(root);
    const editor = this.editor();
    try {
      const workspace = new Workspace(root, {
        jevAccess: (): JevKey | undefined => this.key,
        installation: __dirname,
        notify: editor.notify,
      });
      const watched = new WatchedWorkspace(workspace, {
        isTrusted: (): boolean => this.isTrusted,
        snapshotChanged: (snapshot): void => editor.snapshotChanged(root, snapshot),
        reviewsChanged: (): void => editor.reviewsChanged(root),
        logError: (error): void => editor.logError(inspect(error)),
      });
      this.watched.set(root, watched);
      await watched.start();
      watched.useKey(this.key);
      renewLaunchers(workspace);
    } catch (failure) {
      this.close(root);
      this.watched.set(root, { failure });
      if (failure instanceof OlderVersionAtWork) this.reopenSoon(root);
      throw failure;
    }
  }

  close(root: string): void {
    const watched = this.watched.get(root);
    this.watched.delete(root);
    if (watched instanceof WatchedWorkspace) watched[Symbol.dispose]();
  }

  closeAll(): void {
    for (const call of this.cancellableCalls.values()) call.abort();
    for (const root of this.watched.keys()) this.close(root);
  }

  callTool(callId: string, roots: readonly string[], name: string, input: unknown): Promise<ToolResult> {
    const tool = STAGING_TOOLS.find((tool) => tool.name === name);
    if (!tool) throw new AnteroomError("invalid", `There is no tool ${name}.`);
    const sessions = roots.map((root) => this.find(root).chatSession());
    return this.cancellable(callId, (signal) => callInRoots(sessions, tool, input, signal));
  }

  cancel(callId: string): void {
    this.cancellableCalls.get(callId)?.abort();
  }

  permit({ isTrusted, apiKey }: Permissions): void {
    this.isTrusted = isTrusted;
    const usable = isTrusted ? apiKey : undefined;
    if (usable !== this.key?.apiKey) this.replaceKey(usable);
    this.advanceAgain();
  }

  advanceAgain(): void {
    for (const watched of this.working()) watched.advanceAgain();
  }

  async recover(): Promise<void> {
    for (const watched of this.working()) await watched.recover();
  }

  /** These are absolute paths, as the editor spells them. */
  async filesChanged(files: readonly string[]): Promise<void> {
    for (const [root, watched] of this.watched) {
      const paths = files.flatMap((file) => pathWithin(root, file) ?? []);
      if (paths.length > 0 && watched instanceof WatchedWorkspace) await watched.catchUp(paths);
    }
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
    const { store } = this.find(root).workspace;
    const { key, withdrawal } = this;
    return this.cancellable(callId, async (cancelled) => {
      const report = await verify({
        cases: parseCases(disk.read(file)),
        settings: store.settings.read(),
        access: key,
        store,
        signal: AbortSignal.any([cancelled, withdrawal.signal]),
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

  private replaceKey(apiKey: string | undefined): void {
    this.withdrawal.abort();
    this.withdrawal = new AbortController();
    const baseUrl = process.env.TYPESAFE_BASE_URL || undefined;
    const fetch = fetchIn(this.editor());
    this.key = apiKey ? { apiKey, baseUrl, fetch, withdrawn: this.withdrawal.signal } : undefined;
    for (const watched of this.working()) watched.useKey(this.key);
  }

  private working(): WatchedWorkspace[] {
    return [...this.watched.values()].filter((watched) => watched instanceof WatchedWorkspace);
  }

  /** Nothing says when the older version's work ends. */
  private reopenSoon(root: string): void {
    const refused = this.watched.get(root);
    const reopen = async (): Promise<void> => {
      if (this.watched.get(root) !== refused) return;
      await this.open(root).catch((error: unknown) => {
        if (!(error instanceof OlderVersionAtWork)) this.editor().notify(messageOf(error));
      });
    };
    setTimeout(reopen, REOPEN_MS).unref();
  }

  private find(root: string): WatchedWorkspace {
    const watched = this.watched.get(root);
    if (watched instanceof WatchedWorkspace) return watched;
    throw watched?.failure ?? new AnteroomError("invalid", `${root} is not open in this window.`);
  }

  private inWorkspace<Args extends unknown[], Result>(
    call: (workspace: Workspace, ...args: Args) => Result,
  ): (root: string, ...args: Args) => Result {
    return (root, ...args): Result => call(this.find(root).workspace, ...args);
  }
}
