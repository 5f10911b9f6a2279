import type { Command } from "commander";
import { reviewOf } from "../engine/review";
import { tryCommand } from "../engine/try";
import { AnteroomError } from "../model/errors";
import type { WorkspacePath } from "../model/paths";
import { listSome, printable, shorten } from "../model/text";
import { spellCommand } from "../sandbox/launch";
import type { IsolationChoice } from "../sandbox/sandbox";
import { nameLeftOut, type PartFlags, partAsTyped } from "./commit-command";
import { reviewJson } from "./json";
import { isolationOption } from "./options";
import type { Session } from "./session";

interface TryFlags extends PartFlags {
  isolation: IsolationChoice;
}

export function addTryCommand(program: Command, session: Session): void {
  const { output } = session;
  program
    .command("try")
    .usage("[options] [id] -- <command...>")
    .description("run a command on the proposed tree, with the workspace untouched")
    .argument("[id]")
    .argument("[command...]")
    .option("--only <path...>", "with these files, folders or globs alone, which may be ignored ones")
    .option("--except <path...>", "without these")
    .addOption(isolationOption())
    .action(async (_id: unknown, _command: unknown, flags: TryFlags, { args }: Command) => {
      const [typed, command] = session.idAndRest(args);
      if (command.length === 0) throw new AnteroomError("invalid", "Name a command after --.");
      const workspace = await session.openAsUser();
      const id = workspace.tasks.resolve(typed);
      const part = partAsTyped(session, workspace, id, flags);
      nameLeftOut(output, workspace, id);
      output.progress("Copying the proposed tree…");
      const exitCode = await tryCommand(
        workspace,
        { id },
        {
          ...part,
          command,
          isolation: flags.isolation,
          folder: session.folderIn(workspace),
          stdio: output.commandStdio,
          onStart: (): void => output.endProgress(),
          onEdits: (paths: WorkspacePath[]): void => {
            if (paths.length > 0)
              output.notice(
                `The changes made there to ${listSome(paths)} are dropped. To keep such changes: anteroom run --continue ${id} -- COMMAND`,
              );
          },
        },
      );
      process.exitCode = exitCode;
      if (output.isJson) return output.result({ ...reviewJson(reviewOf(workspace, id)), exitCode }, () => []);
      const what = `on ${part.only || part.except ? "a part of " : ""}${id}: ${printable(shorten(spellCommand(command), 100))}`;
      output.aside(({ green, red }) => [
        `${exitCode === 0 ? green("Passed") : red(`Failed with exit code ${exitCode}`)} ${what}`,
      ]);
    });
}
