import { type Command, Option } from "commander";
import { type CommitChoices, commit, MergedMeanwhile } from "../engine/commit";
import { previewCommit } from "../engine/commit-preview";
import { contentWith, deltasBetween } from "../engine/content";
import { marksOf } from "../engine/marks";
import type { Part } from "../engine/split";
import type { Seen } from "../engine/tasks";
import type { Workspace } from "../engine/workspace";
import { AnteroomError } from "../model/errors";
import { nameUnticked } from "../model/marks";
import { listSome, printable } from "../model/text";
import type { Transaction } from "../model/transaction";
import { diffLines } from "./diff-text";
import { editMessage } from "./editor";
import type { Colors, Output } from "./output";
import { pickHunks } from "./pick-hunks";
import type { Session } from "./session";

const MOST_MERGE_LINES = 200;

export interface PartFlags {
  only?: string[];
  except?: string[];
}

interface CommitFlags extends PartFlags {
  digest?: string;
  patch?: boolean;
  here?: boolean;
  yes?: boolean;
  git?: boolean;
  message?: string;
  squash?: boolean;
  push?: boolean;
}

export function addCommitCommand(program: Command, session: Session): void {
  const { output } = session;
  program
    .command("commit")
    .description("write a transaction's files to the workspace; only with --git does it commit to git")
    .argument("[id]")
    .option("--digest <digest>", "refuse unless this is still its content")
    .option("--only <path...>", "these files, folders or globs alone; the rest stays held")
    .option("--except <path...>", "all but these, which stay held")
    .option("-p, --patch", "choose hunk by hunk, as git add -p does")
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
    .action((typed: string | undefined, flags: CommitFlags) =>
      session.actOn(typed, async (workspace, id) => {
        const { digest, here, git, message, squash, push } = flags;
        const asks = !flags.yes && output.canAsk;
        const edit = (draft: string): string => (asks ? editMessage(workspace, draft) : draft);
        const named = partAsTyped(session, workspace, id, flags);
        const picked = flags.patch ? await pickHunks(output, workspace, { id, digest }, named) : undefined;
        const choices = {
          ...(picked?.part ?? named),
          here,
          git: git ? { message: message ?? edit, squash, push } : undefined,
        };
        const committed = await commitAsking(
          output,
          workspace,
          picked?.seen ?? { id, digest },
          choices,
          asks,
        );
        if (committed.restIn) nameLeftOut(output, workspace, committed.restIn);
        return committed;
      }),
    );
}

/** Asks about whatever speaks against it, and about a merge that the user has not seen. */
async function commitAsking(
  output: Output,
  workspace: Workspace,
  seen: Seen,
  choices: CommitChoices,
  asks: boolean,
): Promise<Transaction> {
  const { id } = seen;
  const accepted = new Set<string>();
  for (let { digest } = seen; ; ) {
    if (asks && workspace.tasks.transaction(id).isInHand) {
      const preview = await previewCommit(workspace, id, choices);
      // The commit itself says what stops it.
      const concerns =
        preview.obstacles.length > 0 ? [] : preview.concerns.filter((each) => !accepted.has(each));
      if (concerns.length > 0) {
        output.aside(({ yellow }) => concerns.map((concern) => yellow(printable(concern))));
        if (!(await output.confirm(`Commit ${id} anyway?`)))
          throw new AnteroomError("failed", "Nothing was written.");
        for (const concern of concerns) accepted.add(concern);
        digest ??= preview.digest;
      }
    }
    // Git may open an editor, run hooks or ask for a password.
    if (choices.git) output.endProgress();
    else output.progress("Writing the files…");
    try {
      return await commit(workspace, { id, digest }, choices);
    } catch (error) {
      if (!(error instanceof MergedMeanwhile) || output.isJson) throw error;
      digest = workspace.tasks.transaction(id).latest.digest;
      output.aside((colors) => mergeLines(workspace, id, error.reviewed, colors));
      // A digest or a choice of hunks is about the content as it was.
      if (!asks || seen.digest !== undefined || !(await output.confirm(`Commit the merged ${id}?`)))
        throw error;
    }
  }
}

/** How the files that would land differ from those that were reviewed. */
function mergeLines(workspace: Workspace, id: string, reviewed: string, colors: Colors): string[] {
  const { contents, tasks } = workspace;
  const [earlier, merged] = [
    contentWith(tasks.transaction(id), reviewed),
    contents.of(tasks.transaction(id)),
  ];
  const staying = new Set(merged.deltas.map(({ path }) => path));
  const { changes } = contents.describe(
    deltasBetween(earlier, merged).filter(({ path }) => staying.has(path)),
  );
  const gone = earlier.changes.flatMap(({ path }) => (staying.has(path) ? [] : path));
  const lines = changes.flatMap((change) => diffLines(contents.diffOf(change), colors));
  const rest = `… and more: anteroom diff ${id} --since ${reviewed.slice(0, 12)}`;
  return [
    colors.bold(`The workspace has changed since ${id} was made. The merge changes its result as follows.`),
    ...lines.slice(0, MOST_MERGE_LINES),
    ...(lines.length > MOST_MERGE_LINES ? [rest] : []),
    ...(gone.length > 0 ? ["", printable(`No longer to be written: ${listSome(gone, 10)}`)] : []),
    "",
  ];
}

export function partAsTyped(
  session: Session,
  workspace: Workspace,
  id: string,
  { only, except }: PartFlags,
): Part {
  return {
    only: only && session.filesIn(workspace, id, only),
    except: except && session.filesIn(workspace, id, except),
  };
}

/** The ticks were set in the editor, perhaps long ago. */
export function nameLeftOut(output: Output, workspace: Workspace, id: string): void {
  const { unticked } = marksOf(workspace, { id });
  if (unticked.length > 0)
    output.notice(`Left out, as unticked in ${id}: ${listSome(unticked.map(nameUnticked))}.`);
}
