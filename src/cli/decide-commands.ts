import type { Command } from "commander";
import { isDamage } from "../disk/json";
import { commit } from "../engine/commit";
import { discard, restore } from "../engine/decisions";
import { advance } from "../engine/judging";
import { reviewOf } from "../engine/review";
import { tryCommand } from "../engine/try";
import { undo } from "../engine/undo";
import type { Workspace } from "../engine/workspace";
import { AnteroomError } from "../model/errors";
import type { Transaction } from "../model/transaction";
import { recoverWorkspace } from "../routes/recovery";
import type { IsolationChoice } from "../sandbox/sandbox";
import { isolationOption } from "./hold-commands";
import { damagedReviewJson, errorJson, recoveredJson, reviewJson } from "./json";
import { renderRow } from "./review-text";
import type { Session } from "./session";

/** The verbs of a reviewer. */
export function addDecideCommands(program: Command, session: Session): void {
  const { output } = session;

  /** Prints the transaction as it then stands, also when the act was refused. */
  const actOn = async (
    prefix: string,
    act: (workspace: Workspace, id: string) => Promise<Transaction>,
  ): Promise<void> => {
    const workspace = await session.openAsUser();
    const id = workspace.tasks.resolve(prefix);
    const record = await act(workspace, id).catch(async (error: unknown) => {
      if (error instanceof AnteroomError && (error.code === "conflict" || error.code === "denied")) {
        await advance(workspace, id, { decides: false });
        session.printSummary(workspace, id, errorJson(error));
      }
      throw error;
    });
    try {
      await advance(workspace, record.restIn ?? id);
      session.printSummary(workspace, id);
    } catch (error) {
      // The act is done, and a discard is the way to be rid of what is damaged.
      if (!isDamage(error)) throw error;
      output.notice(error.message);
      output.result(damagedReviewJson(record, error.message), (colors) => [renderRow(record, colors)]);
    }
  };

  program
    .command("commit")
    .description("write a transaction's files to the workspace; it makes no git commit")
    .argument("<id>")
    .option("--digest <digest>", "refuse unless this is still its content")
    .option("--only <path...>", "these files or folders alone; the rest stays held")
    .action((prefix: string, { digest, only }: { digest?: string; only?: string[] }) =>
      actOn(prefix, (workspace, id) =>
        commit(workspace, { id, digest }, { only: only && session.pathsIn(workspace, only) }),
      ),
    );

  program
    .command("discard")
    .description("set a transaction aside; it can be restored")
    .argument("<id>")
    .option("--reason <text>", "what the agent is told")
    .action((prefix: string, { reason }: { reason?: string }) =>
      actOn(prefix, (workspace, id) => discard(workspace, { id }, reason)),
    );

  program
    .command("restore")
    .description("bring back a discarded, rejected or undone transaction")
    .argument("<id>")
    .action((prefix: string) => actOn(prefix, (workspace, id) => restore(workspace, { id })));

  program
    .command("undo")
    .description("reverse a commit, keeping later edits")
    .argument("<id>")
    .action((prefix: string) => actOn(prefix, (workspace, id) => undo(workspace, { id })));

  program
    .command("try")
    .usage("[options] <id> -- <command...>")
    .description("run a command on the proposed tree, with the workspace untouched")
    .argument("<id>")
    .argument("<command...>")
    .option("--only <path...>", "with these files or folders alone")
    .addOption(isolationOption())
    .action(
      async (
        prefix: string,
        command: string[],
        { only, isolation }: { only?: string[]; isolation: IsolationChoice },
      ) => {
        const workspace = await session.openAsUser();
        const id = workspace.tasks.resolve(prefix);
        const part = only && session.pathsIn(workspace, only);
        const trial = {
          command,
          isolation,
          only: part,
          folder: session.folderIn(workspace),
          stdio: output.commandStdio,
        };
        const exitCode = await tryCommand(workspace, { id }, trial);
        if (output.isJson) output.result({ ...reviewJson(reviewOf(workspace, id)), exitCode }, () => []);
        process.exitCode = exitCode;
      },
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
