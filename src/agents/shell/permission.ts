import { addToSetting } from "../../engine/configure";
import type { Workspace } from "../../engine/workspace";
import { askInEditor, isEditorListening } from "../../store/questions";
import { ADAPTERS } from "../adapters/adapters";
import type { AgentName } from "../names";
import { posixWords } from "../quoting";
import { type ShellCall, screenCommand } from "./screen";

const QUESTION_PATIENCE_SECONDS = 600;

/** With neither, the command is left to the agent's own rules. */
interface Permission {
  /** The hook's answer that makes the agent ask its user. */
  question?: object;
  /** Why it must not run, for the agent. */
  refusal?: string;
}

/** Screens a command, and puts one that needs a person to the user: in the agent's own prompt, or in the editor. */
export async function seekPermission(
  workspace: Workspace,
  call: ShellCall & { agent: AgentName; isHeadless: boolean },
  signal: AbortSignal,
): Promise<Permission> {
  const { outcome, reason, rules = [] } = await screenCommand(workspace, call);
  if (outcome === "allow") return {};
  const refused = (why = ""): Permission => ({ refusal: `${reason} It was not run${why}.` });
  if (outcome === "deny") return refused();

  const { title, ask } = ADAPTERS[call.agent];
  const allowing = rules.length > 0 ? `anteroom config add commands.allowed ${posixWords(rules)}` : undefined;
  if (ask && !call.isHeadless)
    return { question: ask(`Anteroom: ${reason}${allowing ? ` To stop being asked: ${allowing}` : ""}`) };
  if (!isEditorListening(workspace.store))
    return refused(
      `, as there is nobody to ask: ${title} cannot ask here, and no editor window has this workspace open. Do not try another way. Ask the user to run it themselves${allowing ? `, or to allow it with \`${allowing}\`` : ""}`,
    );

  const question = { agent: title, command: call.command, reason, rules };
  const patience = AbortSignal.timeout(QUESTION_PATIENCE_SECONDS * 1000);
  const answer = await askInEditor(workspace.store, question, () => signal.aborted || patience.aborted);
  if (!answer) return refused(", as the user did not answer in the editor. Do not try another way");
  if (answer.isForGood)
    await addToSetting(workspace, answer.allows ? "commands.allowed" : "commands.forbidden", rules);
  return answer.allows ? {} : refused(", as the user said no. Do not try another way");
}
