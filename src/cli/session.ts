import { resolve } from "node:path";
import picomatch from "picomatch";
import { pathWithin, realPathSoFar } from "../disk/files";
import { isDamage } from "../disk/json";
import { advance } from "../engine/judging";
import { followMoves } from "../engine/moved-workspace";
import { reviewOf } from "../engine/review";
import { Workspace } from "../engine/workspace";
import { findWorkspaceRoot } from "../engine/workspace-root";
import { isRelay, type JevAccess, type JevKey } from "../evidence/jev/client";
import { findRelay } from "../evidence/jev/relay";
import { migrate } from "../migration/migrate";
import { pathsOf } from "../model/change";
import { AnteroomError, messageOf } from "../model/errors";
import { ancestorsOf, childOf, isAtOrUnder, nameOf, parentOf, type WorkspacePath } from "../model/paths";
import type { Review } from "../model/review";
import type { Transaction } from "../model/transaction";
import { recoverWorkspace } from "../routes/recovery";
import { pathFromRoot } from "../routes/staging/resolve-path";
import { RUN_VARIABLE } from "../sandbox/launch";
import { damagedReviewJson, errorJson, reviewJson } from "./json";
import { renderRows } from "./list-text";
import type { Output } from "./output";
import { summaryOf } from "./review-text";

/** One invocation of the command line: its output, and the way to its workspace. */
export class Session {
  constructor(
    readonly output: Output,
    private readonly namedFolder: () => string | undefined,
    private readonly args: readonly string[] = [],
  ) {}

  /** Without recovering. */
  async locate(): Promise<Workspace> {
    const workspace = this.workspaceAt();
    await migrate(workspace);
    await followMoves(workspace);
    return workspace;
  }

  /** As its store stands. This writes nothing. */
  workspaceAt(root = this.namedFolder() ?? findWorkspaceRoot(process.cwd())): Workspace {
    const workspace: Workspace = new Workspace(root, {
      jevAccess: (): JevAccess | undefined => ownKey() ?? findRelay(workspace.store),
      installation: __dirname,
      notify: (message): void => this.output.notice(message),
    });
    return workspace;
  }

  /** A recovery that fails is told, and stops only the verbs that write: they try it again themselves. */
  async open(): Promise<Workspace> {
    const workspace = await this.locate();
    if (process.env[RUN_VARIABLE])
      this.output.notice("A guarded run may not see the workspace's transactions and settings.");
    try {
      const { runs } = await recoverWorkspace(workspace);
      for (const id of runs) this.output.notice(`A run was killed. Its work is held as ${id}.`);
    } catch (error) {
      this.output.notice(`Recovery failed: ${messageOf(error)}`);
    }
    return workspace;
  }

  /** The verbs that decide or configure are not an agent's to use. */
  requireUser(): void {
    if (!process.env[RUN_VARIABLE]) return;
    throw new AnteroomError(
      "denied",
      "This command does not work inside a guarded run. Use another terminal, or the editor.",
    );
  }

  openAsUser(): Promise<Workspace> {
    this.requireUser();
    return this.open();
  }

  /** For a verb that is about to put work to Jev. */
  sayWhoAsksJev({ host }: Workspace): void {
    if (!isRelay(host.jevAccess())) return;
    this.output.aside(({ dim }) => [dim("Jev is asked through your editor window, which keeps the key.")]);
  }

  /** Where the user is, within the workspace. */
  folderIn({ root }: Workspace): WorkspacePath {
    return this.namedFolder() === undefined ? (pathWithin(root, realPathSoFar(process.cwd())) ?? "") : "";
  }

  /** Paths as typed, from where the user is. */
  pathsIn(workspace: Workspace, typed: readonly string[]): WorkspacePath[] {
    return typed.map((path) => {
      const inside = pathFromRoot(workspace.root, resolve(workspace.root, this.folderIn(workspace), path));
      if (inside === undefined) throw new AnteroomError("invalid", `${path} is outside the workspace.`);
      return inside;
    });
  }

  /** The same for a transaction's files, where what is typed may be a glob. A path that exists is never one. */
  filesIn(workspace: Workspace, id: string, typed: readonly string[]): WorkspacePath[] {
    const stored = workspace.tasks.transaction(id);
    const changed = workspace.contents.of(stored).changes.flatMap(pathsOf);
    // Only a path that is spelled out takes in an ignored file.
    const named = [...changed, ...stored.leftOut.ignored.map(({ path }) => path)];
    return this.pathsIn(workspace, typed).flatMap((path, index) => {
      const glob = typed[index] ?? "";
      if (!/[*?[{]/.test(glob) || named.some((each) => isAtOrUnder(each, path))) return path;
      if (workspace.files().stat(path)) return path;
      // As in .gitignore, a glob with no folder in it matches at any depth.
      const hasFolder = /[/\\]./.test(glob);
      const matches = matching(hasFolder ? path : childOf(parentOf(path), `**/${nameOf(path)}`), changed);
      if (matches.length > 0) return matches;
      throw new AnteroomError("invalid", `No changed file matches ${glob}.`);
    });
  }

  /** For a verb that takes `[ID] -- WORD...`. Without `--`, the first word is the id. */
  idAndRest(words: readonly string[]): [id: string | undefined, rest: string[]] {
    const dashes = this.args.indexOf("--");
    const hasId = dashes === -1 || words.length > this.args.length - dashes - 1;
    return hasId ? [words[0], words.slice(1)] : [undefined, [...words]];
  }

  /** `isNew` is for work that the user has not been told of yet. */
  async printSummary(
    workspace: Workspace,
    id: string,
    extra: object = {},
    { isNew = false } = {},
  ): Promise<Review> {
    const review = reviewOf(workspace, id);
    const render = this.output.isJson ? (): string[] => [] : await summaryOf(workspace, review, { isNew });
    this.output.result({ ...reviewJson(review), ...extra }, render);
    return review;
  }

  /** Does what the user has decided, and prints the transaction that comes of it. A refusal prints what stands in the way. */
  async actOn(
    typed: string | undefined,
    act: (workspace: Workspace, id: string) => Promise<Transaction>,
  ): Promise<void> {
    const { output } = this;
    output.progress("Working…");
    const workspace = await this.openAsUser();
    const id = workspace.tasks.resolve(typed);
    const record = await act(workspace, id).catch(async (error: unknown) => {
      if (error instanceof AnteroomError && (error.code === "conflict" || error.code === "denied")) {
        await advance(workspace, id, { decides: false });
        // The summary of a commit says that its files are written, which would read as success.
        if (output.isJson || workspace.tasks.transaction(id).outcome !== "committed")
          await this.printSummary(workspace, id, errorJson(error));
      }
      throw error;
    });
    try {
      await advance(workspace, record.restIn ?? record.id);
      await this.printSummary(workspace, record.id);
    } catch (error) {
      // The act is done, and a discard is the way to be rid of what is damaged.
      if (!isDamage(error)) throw error;
      output.notice(error.message);
      output.result(damagedReviewJson(record, error.message), (colors) => renderRows([{ record }], colors));
    }
  }
}

/** A glob covers all that is under what it matches. In `app/[id]/*.js`, a folder that exists is a name. */
function matching(glob: string, paths: readonly WorkspacePath[]): WorkspacePath[] {
  const folder = ancestorsOf(glob).find((each) => paths.some((path) => isAtOrUnder(path, each))) ?? "";
  const start = childOf(folder, "").length;
  const options = { dot: true, nonegate: true, windows: false };
  const isMatch = picomatch(glob.slice(start).replace(/[()|]/g, "\\$&"), options);
  return paths
    .filter((path) => isAtOrUnder(path, folder) && path !== folder)
    .filter((path) => [path.slice(start), ...ancestorsOf(path.slice(start))].some((part) => isMatch(part)));
}

function ownKey(): JevKey | undefined {
  const apiKey = process.env.TYPESAFE_API_KEY?.trim();
  return apiKey ? { apiKey, baseUrl: process.env.TYPESAFE_BASE_URL || undefined } : undefined;
}
