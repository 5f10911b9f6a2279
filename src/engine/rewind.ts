import { AnteroomError } from "../model/errors";
import { listSome, shorten } from "../model/text";
import type { Transaction } from "../model/transaction";
import { contentWith } from "./content";
import { refresh, revise } from "./revise";
import { requireInHand, statusOf } from "./status";
import type { Seen } from "./tasks";
import type { Workspace } from "./workspace";

const LONGEST_QUOTE = 200;

/** Makes a new revision with the files and git work as one of the agent's turns left them. Later turns can still be gone back to. */
export async function rewind(workspace: Workspace, seen: Seen, number: number): Promise<Transaction> {
  await workspace.write(async (locked) => {
    const stored = workspace.tasks.asSeen(seen);
    requireInHand(stored);
    const turn = stored.turns.get(number);
    if (!turn) {
      const known =
        stored.turns.size > 0
          ? `Its turns are ${listSome([...stored.turns.keys()].map(String), 20)}.`
          : "It has none.";
      throw new AnteroomError("invalid", `${stored.id} has no turn ${number}. ${known}`);
    }
    const { live, progress } = statusOf(stored);
    if (live && progress === "working")
      throw new AnteroomError(
        "conflict",
        `The agent is still working on ${stored.id}. Wait for its turn to end, or stop it.`,
      );
    const asked = turn.request === null ? "" : ` ("${shorten(turn.request, LONGEST_QUOTE)}")`;
    const summary = `The reviewer rewound the files to how turn ${number}${asked} left them. Changes made since are not in them.`;
    const { deltas, git = null } = contentWith(stored, turn.digest);
    await revise(locked, stored, { author: "reviewer", deltas, git, summary });
  });
  return refresh(workspace, seen.id);
}
