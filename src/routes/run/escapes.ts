import { decide } from "../../engine/decisions";
import { openTransaction } from "../../engine/revise";
import type { StoredTransaction } from "../../engine/stored-transaction";
import type { Locked, Workspace } from "../../engine/workspace";
import { type Delta, isChange } from "../../model/change";
import type { NewEffect } from "../../model/effect";
import { sameState, stateKey } from "../../model/file-state";
import { byPath, type WorkspacePath } from "../../model/paths";
import { count, listSome } from "../../model/text";
import type { Sandbox } from "../../sandbox/sandbox";
import type { Synced } from "../../shadow/shadow";

const MOST_LISTED = 20;
const WHOSE =
  "Nothing tells your own saves from writes of the agent's that escaped, so look before you undo this";

/**
 * What changes in the real workspace during a run, and may be the agent's doing: anything where nothing is
 * enforced, and a file's mode in a confined copy, as Landlock does not govern that.
 */
export class Escapes {
  private readonly startedAt = new Date().toISOString();
  private readonly listed = new Set<string>();
  private readonly unrecorded = new Map<WorkspacePath, Delta>();

  constructor(
    private readonly workspace: Workspace,
    private readonly sandbox: Pick<Sandbox, "isEnforced" | "keepsPath">,
  ) {}

  get arePossible(): boolean {
    return !this.sandbox.keepsPath;
  }

  /** Lists them in the ledger. */
  note(stored: StoredTransaction, { tracked, ignored, known }: Synced["moved"]): void {
    if (!this.arePossible) return;
    const { isEnforced } = this.sandbox;
    const changes = this.notByAnteroom(
      [...tracked, ...known].filter((change) => !isEnforced || isOfModeAlone(change)),
    );
    for (const { path, before, after, store } of changes) {
      const earlier = this.unrecorded.get(path);
      const first = earlier && sameState(earlier.after, before) ? earlier.before : before;
      if (store()) this.unrecorded.set(path, { path, before: first, after });
    }

    const paths = [...new Set([...changes.map(({ path }) => path), ...(isEnforced ? [] : ignored)])].filter(
      (path) => !this.listed.has(`${stored.id} ${path}`),
    );
    for (const path of paths) this.listed.add(`${stored.id} ${path}`);
    const changed = `changed ${isEnforced ? "mode " : ""}in the real workspace during the run`;
    const entry = (what: string, path?: string): NewEffect => ({
      kind: "workspace",
      origin: "scan",
      summary: `${what} ${changed}`,
      path,
      mark: "not-held",
    });
    const more = paths.length - MOST_LISTED;
    const listed = paths.slice(0, MOST_LISTED).map((path) => entry(path, path));
    stored.log(more > 0 ? [...listed, entry(count(more, "more file"))] : listed);
    if (isEnforced && paths.length > 0)
      stored.task.note({ type: "doubted", transaction: stored.id, summary: `${listSome(paths)} ${changed}` });
  }

  /** Makes them a transaction that has already landed, so that it is shown and undone like any other. */
  async record(locked: Locked, run: StoredTransaction): Promise<void> {
    const deltas = [...this.unrecorded.values()].filter(isChange);
    this.unrecorded.clear();
    if (deltas.length === 0) return;
    const { agent, route } = run.joined;
    const preamble: NewEffect[] = [{ kind: "gap", origin: "anteroom", summary: WHOSE }];
    const request = { text: `Not held: changed in the workspace during ${run.id}`, source: "agent" } as const;
    const task = this.workspace.tasks.start(locked, { agent, route, preamble }, request);
    const escaped = await openTransaction(locked, task, {
      deltas: deltas.sort(byPath),
      progress: { progress: "turn-ended" },
    });
    const names = listSome(deltas.map(({ path }) => path));
    await decide(locked, escaped, {
      outcome: "committed",
      by: "agent",
      summary: `${names} changed without a review.`,
    });
    const summary = `${names} changed in the real workspace. If that was not you: anteroom show ${escaped.id}, and anteroom undo ${escaped.id} to take it back`;
    run.log([{ kind: "gap", origin: "scan", summary }]);
  }

  /** A commit or an undo of other work moves the workspace too. */
  private notByAnteroom<Change extends Delta>(changes: readonly Change[]): Change[] {
    if (changes.length === 0) return [];
    const { tasks, contents } = this.workspace;
    const written = tasks
      .transactions()
      .filter(({ decision }) => decision && decision.at >= this.startedAt)
      .flatMap((stored) => {
        const side = stored.outcome === "undone" ? "before" : stored.outcome === "committed" && "after";
        return side
          ? contents.of(stored).deltas.map((delta) => `${delta.path} ${stateKey(delta[side])}`)
          : [];
      });
    const known = new Set(written);
    return changes.filter(({ path, after }) => !known.has(`${path} ${stateKey(after)}`));
  }
}

function isOfModeAlone({ before, after }: Delta): boolean {
  return before.kind === "file" && after.kind === "file" && before.blob === after.blob;
}
