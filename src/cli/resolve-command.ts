import { type Command, Option } from "commander";
import { mergeBytes } from "../diff/merge";
import { hasMarkers, resolveConflict, viewConflict } from "../engine/reviewer-edits";
import { refresh } from "../engine/revise";
import type { Seen } from "../engine/tasks";
import type { Workspace } from "../engine/workspace";
import { AnteroomError } from "../model/errors";
import { nameOf, type WorkspacePath } from "../model/paths";
import type { Transaction } from "../model/transaction";
import { editBytes, keepTyping } from "./editor";
import type { Session } from "./session";

type ResolveFlags = Partial<Record<"mine" | "agent" | "edit", true>>;

export function addResolveCommand(program: Command, session: Session): void {
  program
    .command("resolve")
    .usage("[id] <path> --mine | --agent | --edit")
    .description("settle a conflict in the proposal; the workspace is not touched")
    .argument("[id]")
    .argument("[path]")
    .addOption(new Option("--mine", "keep your lines where the two clash").conflicts(["agent", "edit"]))
    .addOption(new Option("--agent", "keep the agent's lines where the two clash").conflicts("edit"))
    .option("--edit", "open both in your editor, between markers")
    .action((first: string | undefined, second: string | undefined, { mine, agent, edit }: ResolveFlags) => {
      const [typedId, typedPath] = second === undefined ? [undefined, first] : [first, second];
      if (typedPath === undefined || !(mine || agent || edit))
        throw new AnteroomError("invalid", "Name a path, and one of --mine, --agent and --edit.");
      return session.actOn(typedId, async (workspace, id) => {
        const [path = typedPath] = session.pathsIn(workspace, [typedPath]);
        const seen = await refresh(workspace, id);
        session.output.endProgress();
        if (edit) return resolveInEditor(workspace, seen, path);
        const { inWorkspace } = viewConflict(workspace, seen, path);
        return resolveConflict(workspace, seen, path, inWorkspace, mine ? "workspace" : "proposal");
      });
    });
}

async function resolveInEditor(workspace: Workspace, seen: Seen, path: WorkspacePath): Promise<Transaction> {
  const { marked } = viewConflict(workspace, seen, path);
  if (!marked)
    throw new AnteroomError("invalid", `${path} is not text on both sides, so choose --mine or --agent.`);
  const edited = editBytes(workspace, nameOf(path), marked);
  try {
    if (hasMarkers(edited))
      throw new AnteroomError("conflict", `${path} still has conflict markers, so nothing was changed.`);
    // Either side may have moved while the editor was open.
    const latest = await refresh(workspace, seen.id);
    const now = viewConflict(workspace, latest, path);
    const merge = now.marked && mergeBytes(marked, edited, now.marked);
    if (merge?.kind !== "merged" || hasMarkers(merge.bytes))
      throw new AnteroomError(
        "conflict",
        `The conflict in ${path} changed while you edited it, so resolve it again.`,
      );
    return await resolveConflict(workspace, latest, path, now.inWorkspace, merge.bytes);
  } catch (error) {
    if (error instanceof Error && !edited.equals(marked))
      error.message += ` ${keepTyping(workspace, nameOf(path), edited)}`;
    throw error;
  }
}
