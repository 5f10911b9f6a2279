import { type ConnectionStatus, connectionStatuses } from "../../agents/connect/status";
import { closingMessageOf } from "../../engine/claims";
import { readPolicy } from "../../engine/policy";
import { type Standing, standingsOf } from "../../engine/standing";
import { listTransactions } from "../../engine/status";
import type { Workspace } from "../../engine/workspace";
import { messageOf } from "../../model/errors";
import type { FileSummary } from "../../model/file-diff";
import { hidesFiles } from "../../model/policy";
import { isHeld } from "../../model/states";
import type { Transaction } from "../../model/transaction";
import { openQuestions, type Question } from "../../store/questions";

const LONGEST_HISTORY = 200;

export type ListedFile = Pick<FileSummary, "path" | "from" | "kind" | "content">;

/** Without what the editor has no use for, as it pays for every field of thousands of files. */
export function listedFile({ path, from, kind, content }: FileSummary): ListedFile {
  return { path, kind, content, ...(from !== undefined && { from }) };
}

/** All that the editor shows of a folder outside the panel. */
export interface Snapshot {
  /** Newest first, like `history`. */
  held: (Transaction & { files: ListedFile[]; standing?: Standing })[];
  history: Transaction[];
  /** The transaction of each guarded run that is under way. */
  runs: Transaction[];
  problems: string[];
  connections?: ConnectionStatus[];
  agentsMayAskJev?: boolean;
  /** The commands for which an agent waits on the user. */
  questions?: Question[];
  hidesFiles?: boolean;
}

/** Without the time of each report, which would make every snapshot a new one. */
export function connectionsOf(workspace: Workspace): ConnectionStatus[] {
  return connectionStatuses(workspace).map((status) => ({ ...status, heardAt: null }));
}

/** A revision never changes, so its files are taken from `earlier` where that has them. */
export function snapshotOf(workspace: Workspace, earlier: Snapshot | undefined): Snapshot {
  const { transactions, runs, damaged } = listTransactions(workspace);
  const { policy, problem: policyProblem } = readPolicy(workspace);
  const problems = [...(policyProblem ? [policyProblem] : []), ...damaged.map(({ problem }) => problem)];
  const connections = connectionsOf(workspace);
  for (const { title, state, advice } of connections)
    if (state === "broken") problems.push(`${title}: ${advice}`);

  const filesIn = (record: Transaction): ListedFile[] => {
    const known = earlier?.held.find(({ id, revision }) => id === record.id && revision === record.revision);
    if (known?.files.length) return known.files;
    try {
      return workspace.contents.of(workspace.tasks.transaction(record.id)).changes.map(listedFile);
    } catch (error) {
      problems.push(messageOf(error));
      return [];
    }
  };
  const standings = standingsOf(workspace, transactions);
  const asks = (id: string): boolean =>
    closingMessageOf(workspace.tasks.transaction(id))?.includes("?") === true;
  return {
    held: transactions
      .filter(({ state }) => isHeld(state))
      .map((record) => ({ ...record, files: filesIn(record), standing: standings.get(record.id) })),
    history: transactions
      .filter(({ id, state, hasLeftOut }) => !isHeld(state) && (state !== "empty" || hasLeftOut || asks(id)))
      .sort((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt))
      .slice(0, LONGEST_HISTORY),
    runs,
    problems,
    connections,
    questions: openQuestions(workspace.store),
    hidesFiles: hidesFiles(policy),
    agentsMayAskJev: workspace.store.settings.read()["jev.agentCallsPerDay"] > 0,
  };
}
