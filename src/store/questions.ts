// How an agent's hook asks the user in an editor window. A question is one file, a claim of the asker's, which
// the window replaces with the answer.
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { replaceFile } from "../disk/files";
import { peekJson } from "../disk/json";
import { AnteroomError } from "../model/errors";
import { Claim, liveClaims } from "./claim";
import type { Store } from "./store";

const POLL_MS = 100;

const questionSchema = z.object({
  agent: z.string(),
  command: z.string(),
  reason: z.string(),
  /** What an answer for good would allow or forbid. With none, it can only be answered once. */
  rules: z.array(z.string()),
});
export type Question = z.infer<typeof questionSchema> & { id: string };

const answerSchema = z.object({ allows: z.boolean(), isForGood: z.boolean() });
export type Answer = z.infer<typeof answerSchema>;

function folderOf(store: Store, part: "windows" | "open"): string {
  return join(store.folder, "questions", part);
}

/** A window keeps this for as long as it would show the workspace's questions. */
export function listenForQuestions(store: Store): Disposable {
  return new Claim(folderOf(store, "windows"));
}

export function isEditorListening(store: Store): boolean {
  return liveClaims(folderOf(store, "windows")).length > 0;
}

/** Undefined if the wait is given up, or the last window closes. */
export async function askInEditor(
  store: Store,
  question: Omit<Question, "id">,
  isGivenUp: () => boolean,
): Promise<Answer | undefined> {
  const claim = new Claim(folderOf(store, "open"));
  try {
    replaceFile(claim.path, JSON.stringify(question));
    store.announce();
    for (;;) {
      await sleep(POLL_MS);
      const isOver = isGivenUp() || !isEditorListening(store);
      const answer = peekJson(claim.path, answerSchema);
      if (answer || isOver) return answer;
    }
  } finally {
    claim[Symbol.dispose]();
    store.announce();
  }
}

export function openQuestions(store: Store): Question[] {
  return liveClaims(folderOf(store, "open")).flatMap((claim) => {
    const question = peekJson(claim, questionSchema);
    return question ? [{ ...question, id: basename(claim) }] : [];
  });
}

export function answerQuestion(store: Store, id: string, answer: Answer): void {
  if (!openQuestions(store).some((question) => question.id === id))
    throw new AnteroomError("conflict", "The agent no longer waits for this answer, so it changed nothing.");
  replaceFile(join(folderOf(store, "open"), id), JSON.stringify(answer));
}
