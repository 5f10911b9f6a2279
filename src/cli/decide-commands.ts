import { type Command, Option } from "commander";
import { isDamage } from "../disk/json";
import { type CommitChoices, commit } from "../engine/commit";
import { previewCommit } from "../engine/commit-preview";
import { discard, restore } from "../engine/decisions";
import { advance } from "../engine/judging";
import { marksOf } from "../engine/marks";
import { reviewOf } from "../engine/review";
import { rewind } from "../engine/rewind";
import { tryCommand } from "../engine/try";
import { undo } from "../engine/undo";
import type { Workspace } from "../engine/workspace";
import { AnteroomError } from "../model/errors";
import { nameUnticked } from "../model/marks";
import { listSome, printable } from "../model/text";
import type { Transaction } from "../model/transaction";
import { recoverWorkspace } from "../routes/recovery";
import type { IsolationChoice } from "../sandbox/sandbox";
import { editMessage } from "./edit-message";
import { isolationOption } from "./hold-commands";
import { damagedReviewJson, errorJson, recoveredJson, reviewJson } from "./json";
import type { Output } from "./output";
import { parseCount } from "./read-commands";
import { renderRow } from "./review-text";
import type { Session } from "./session";

interface CommitFlags {
  digest?: string;
  only?: string[];
  here?: boolean;
  yes?: boolean;
  git?: boolean;
  message?: string;
  squash?: boolean;
  push?: boolean;
}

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
    .description("write a transaction's files to the workspace; only with --git does it commit to git")
    .argument("<id>")
    .option("--digest <digest>", "refuse unless this is still its content")
    .option("--only <path...>", "these files or folders alone; the rest stays held")
    .option("--here", "although it was made on another branch")
    .option("--git", "also land the agent's branch and commits, and commit what it left uncommitted")
    .addOption(
      new Option("-m, --message <text>", "for the git commit that Anteroom makes").implies({ git: true }),
    )
    .addOption(
      new Option("--squash", "land one git commit in place of the agent's own").implies({ git: true }),
    )
    .addOption(new Option("--push", "then send the pushes that were held").implies({ git: true }))
    .option("-y, --yes", "go past failed checks and warnings without asking")
    .action((prefix: string, { digest, only, here, yes, git, message, squash, push }: CommitFlags) =>
      actOn(prefix, async (workspace, id) => {
        const asks = !yes && !output.isJson && process.stdin.isTTY && process.stderr.isTTY;
        const edit = (draft: string): string => (asks ? editMessage(workspace, draft) : draft);
        const part = {
          only: only && session.pathsIn(workspace, only),
          git: git ? { message: message ?? edit, squash, push } : undefined,
        };
        const asked = asks ? await askAboutConcerns(output, workspace, id, part) : undefined;
        const committed = await commit(workspace, { id, digest: digest ?? asked }, { ...part, here });
        if (committed.restIn) nameLeftOut(output, workspace, committed.restIn);
        return committed;
      }),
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
    .option("--files-only", "leave git's commits, branch and index as they are")
    .action((prefix: string, options: { filesOnly?: boolean }) =>
      actOn(prefix, (workspace, id) => undo(workspace, { id }, options)),
    );

  program
    .command("rewind")
    .description("make the files as one of the agent's turns left them; the workspace is not touched")
    .argument("<id>")
    .requiredOption("--to <turn>", "the turn, as show lists it", parseCount)
    .action((prefix: string, { to }: { to: number }) =>
      actOn(prefix, (workspace, id) => rewind(workspace, { id }, to)),
    );

  program
    .command("try")
    .usage("[options] <id> -- <command...>")
    .description("run a command on the proposed tree, with the workspace untouched")
    .argument("<id>")
    .argument("<command...>")
    .option("--only <path...>", "with these files or folders alone, which may be ignored ones")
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
        nameLeftOut(output, workspace, id);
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

/** The ticks were set in the editor, perhaps long ago. */
function nameLeftOut(output: Output, workspace: Workspace, id: string): void {
  const { unticked } = marksOf(workspace, { id });
  if (unticked.length > 0)
    output.notice(`Left out, as unticked in ${id}: ${listSome(unticked.map(nameUnticked))}.`);
}

/** Returns the digest that the user has agreed to, if there was anything to ask. */
async function askAboutConcerns(
  output: Output,
  workspace: Workspace,
  id: string,
  part: CommitChoices,
): Promise<string | undefined> {
  if (!workspace.tasks.transaction(id).isInHand) return undefined;
  const { concerns, obstacles, digest } = await previewCommit(workspace, id, part);
  // The commit itself says what stops it.
  if (concerns.length === 0 || obstacles.length > 0) return undefined;
  output.aside(({ yellow }) => concerns.map((concern) => yellow(printable(concern))));
  if (await output.confirm(`Commit ${id} anyway?`)) return digest;
  throw new AnteroomError("failed", "Nothing was written.");
}
