import type { Command } from "commander";
import { discard, restore } from "../engine/decisions";
import { discardPart } from "../engine/reviewer-edits";
import { rewind } from "../engine/rewind";
import { transactionOf } from "../engine/status";
import { proposeUndo, undo } from "../engine/undo";
import { AnteroomError, exitCodeOf } from "../model/errors";
import { count } from "../model/text";
import type { Transaction } from "../model/transaction";
import { recoverWorkspace } from "../routes/recovery";
import { recoveredJson, rowJson } from "./json";
import { renderRows } from "./list-text";
import { parseCount } from "./options";
import type { Session } from "./session";

/** The verbs of a reviewer. */
export function addDecideCommands(program: Command, session: Session): void {
  const { output } = session;

  program
    .command("discard")
    .description("set transactions aside, or a part of one; they can be restored")
    .argument("[id...]")
    .option("--reason <text>", "what the agent is told")
    .option("--only <path...>", "these files, folders or globs alone; the rest stays held")
    .action((ids: string[], { reason, only }: { reason?: string; only?: string[] }) => {
      if (ids.length > 1 && only)
        throw new AnteroomError("invalid", "--only takes a part of one transaction.");
      if (ids.length > 1) return discardSeveral(session, ids, reason);
      return session.actOn(ids[0], async (workspace, id) => {
        if (!only) return discard(workspace, { id }, reason);
        const part = await discardPart(workspace, { id }, session.filesIn(workspace, id, only), reason);
        if (part.id !== id)
          output.notice(
            `Discarded ${count(part.stats.files, "file")}. To bring that back: anteroom restore ${part.id}`,
          );
        return transactionOf(workspace, id);
      });
    });

  program
    .command("restore")
    .description("bring back a discarded, rejected or undone transaction")
    .argument("<id>")
    .action((prefix: string) => session.actOn(prefix, (workspace, id) => restore(workspace, { id })));

  program
    .command("undo")
    .description("reverse a commit, keeping later edits")
    .argument("<id>")
    .option("--files-only", "leave git's commits, branch and index as they are")
    .option("--resolve", "hold the reverse as a new transaction, where later edits conflict with it")
    .action((prefix: string, options: { filesOnly?: boolean; resolve?: boolean }) =>
      session.actOn(prefix, (workspace, id) =>
        options.resolve ? proposeUndo(workspace, { id }) : undo(workspace, { id }, options),
      ),
    );

  program
    .command("rewind")
    .description("make the files as one of the agent's turns left them; the workspace is not touched")
    .argument("[id]")
    .requiredOption("--to <turn>", "the turn, as show lists it", parseCount)
    .action((prefix: string | undefined, { to }: { to: number }) =>
      session.actOn(prefix, (workspace, id) => rewind(workspace, { id }, to)),
    );

  program
    .command("recover")
    .description("finish or roll back an interrupted commit, and capture killed runs")
    .action(async () => {
      session.requireUser();
      const recovered = await recoverWorkspace(await session.locate());
      const { write, runs } = recovered;
      output.result(recoveredJson(recovered), () =>
        write || runs.length > 0
          ? runs.map((id) => `A run was killed. Its work is held as ${id}.`)
          : ["Nothing to recover."],
      );
    });
}

/** One that cannot be discarded does not stop the others. */
async function discardSeveral(session: Session, typed: readonly string[], reason?: string): Promise<void> {
  const workspace = await session.openAsUser();
  const records: Transaction[] = [];
  const refusals: unknown[] = [];
  for (const id of new Set(typed.map((each) => workspace.tasks.resolve(each)))) {
    await discard(workspace, { id }, reason).catch((error: unknown) => refusals.push(error));
    records.push(transactionOf(workspace, id));
  }
  const rows = records.map((record) => ({ record }));
  session.output.result(rows.map(rowJson), (colors) => renderRows(rows, colors));
  for (const refusal of refusals) session.output.fail(refusal);
  if (refusals.length > 0) process.exitCode = exitCodeOf(refusals[0]);
}
