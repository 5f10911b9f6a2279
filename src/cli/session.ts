import { resolve } from "node:path";
import { pathWithin, realPathSoFar } from "../disk/files";
import { followMoves } from "../engine/moved-workspace";
import { reviewOf } from "../engine/review";
import { Workspace } from "../engine/workspace";
import { findWorkspaceRoot } from "../engine/workspace-root";
import { isRelay, type JevAccess, type JevKey } from "../evidence/jev/client";
import { findRelay } from "../evidence/jev/relay";
import { migrate } from "../migration/migrate";
import { AnteroomError, messageOf } from "../model/errors";
import type { WorkspacePath } from "../model/paths";
import type { Review } from "../model/review";
import { recoverWorkspace } from "../routes/recovery";
import { pathFromRoot } from "../routes/staging/resolve-path";
import { RUN_VARIABLE } from "../sandbox/launch";
import { reviewJson } from "./json";
import type { Output } from "./output";
import { renderSummary } from "./review-text";

/** One invocation of the command line: its output, and the way to its workspace. */
export class Session {
  constructor(
    readonly output: Output,
    private readonly namedFolder: () => string | undefined,
  ) {}

  /** Without recovering. */
  async locate(): Promise<Workspace> {
    const workspace: Workspace = new Workspace(this.namedFolder() ?? findWorkspaceRoot(process.cwd()), {
      jevAccess: (): JevAccess | undefined => ownKey() ?? findRelay(workspace.store),
      installation: __dirname,
      notify: (message): void => this.output.notice(message),
    });
    await migrate(workspace);
    await followMoves(workspace);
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

  printSummary(workspace: Workspace, id: string, extra: object = {}): Review {
    const review = reviewOf(workspace, id);
    this.output.result({ ...reviewJson(review), ...extra }, (colors) => renderSummary(review, colors));
    return review;
  }
}

function ownKey(): JevKey | undefined {
  const apiKey = process.env.TYPESAFE_API_KEY?.trim();
  return apiKey ? { apiKey, baseUrl: process.env.TYPESAFE_BASE_URL || undefined } : undefined;
}
