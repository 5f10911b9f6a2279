// The steering of one turn, as a file that the turn's hooks read. It is there only while there is something to do.

import * as z from "zod";
import { disk } from "../../disk/disk";
import { replaceFile } from "../../disk/files";
import { peekJson } from "../../disk/json";
import { wildcards } from "../../model/text";
import { steeringFile } from "../../store/hook-files";
import type { Adapter } from "../adapters/adapter";
import { momentOf } from "../names";
import { posixWords } from "../quoting";

const names = z.array(z.string());
const categorySchema = z.object({ name: z.string(), tools: names });
export type Category = z.infer<typeof categorySchema>;

const turnSchema = z.object({
  id: z.string(),
  /** Of the settings and the list of tools that the answer was for. */
  basis: z.string(),
  isDry: z.boolean(),
  hidden: z.array(categorySchema),
  /** The tools that stay, even if a hidden category has them too. */
  kept: names,
  skills: names,
  model: z.string().nullable(),
});
export type Turn = z.infer<typeof turnSchema>;

export function readTurn(folder: string): Turn | undefined {
  return peekJson(steeringFile(folder), turnSchema);
}

export function writeTurn(folder: string, turn: Turn | undefined): void {
  if (turn) replaceFile(steeringFile(folder), JSON.stringify(turn));
  else disk.remove(steeringFile(folder));
}

/** `*` in a pattern stands for any text. Letter case does not matter. */
export function matches(patterns: readonly string[], name: string): boolean {
  return patterns.some((pattern) => wildcards(pattern.toLowerCase())(name.toLowerCase()));
}

/** The category for which a tool is hidden, if it is. */
export function hiddenAs({ hidden, kept }: Pick<Turn, "hidden" | "kept">, tool: string): string | undefined {
  return matches(kept, tool) ? undefined : hidden.find(({ tools }) => matches(tools, tool))?.name;
}

export function hiddenTools(turn: Pick<Turn, "hidden" | "kept">): string[] {
  return [...new Set(turn.hidden.flatMap(({ tools }) => tools))].filter((tool) => hiddenAs(turn, tool));
}

/** What the agent reads with the prompt. Of a skill, that is its name alone. */
export function adviceOf(turn: Turn | undefined): string | undefined {
  if (!turn || turn.isDry) return undefined;
  const hidden = hiddenTools(turn);
  const sentences = [
    turn.skills.length > 0 &&
      `These skills may fit this request: ${turn.skills.join(", ")}. Use those that do.`,
    hidden.length > 0 && `These tools are switched off for this turn: ${hidden.join(", ")}.`,
  ].filter(Boolean);
  return sentences.length > 0 ? `Anteroom: ${sentences.join(" ")}` : undefined;
}

/** The answer to a hook before a tool or a call of the model. It only ever takes away. */
export function steeredAnswer(
  turn: Turn | undefined,
  adapter: Adapter,
  event: string,
  payload: unknown,
): object | undefined {
  if (!turn || turn.isDry) return undefined;
  const tool = momentOf(event) === "before-tool" ? adapter.toolUse(payload).name : undefined;
  const category = tool && hiddenAs(turn, tool);
  if (!category) return adapter.steer?.(turn, event, payload);
  const lift = `anteroom config add steer.alwaysAllow ${posixWords([category])}`;
  return adapter.deny(
    `Anteroom: ${tool} is switched off for this turn, as Jev judged that the prompt needs no "${category}" tools. Go on without it, or tell the user. They can ask for it in their next prompt, or always allow it with: ${lift}`,
  );
}
