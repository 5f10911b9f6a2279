import which from "which";
import { AnteroomError } from "../model/errors";
import type { Isolation } from "../model/transaction";
import type { Store } from "../store/store";
import { type Bubblewrap, probeBubblewrap } from "./bubblewrap";

export type IsolationChoice = Isolation | "auto";

export interface Guard {
  isolation: Isolation;
  bubblewrap: Bubblewrap | undefined;
  /** Why `auto` had to settle for `copy`. */
  whyWeaker?: string;
}

export async function chooseGuard(store: Store, choice: IsolationChoice): Promise<Guard> {
  await store.prepare();
  if (choice === "copy") return { isolation: "copy", bubblewrap: undefined };
  const probed = probeBubblewrap(store.folder);
  if (typeof probed !== "string") return { isolation: "mount", bubblewrap: probed };
  if (choice === "mount")
    throw new AnteroomError("failed", `Mount isolation is not available here: ${probed}.`);
  return { isolation: "copy", bubblewrap: undefined, whyWeaker: probed };
}

/** Before a shadow is prepared, which can take a while. A path is looked up later, inside the shadow. */
export function requireCommand([name]: readonly string[]): void {
  if (!name) throw new AnteroomError("invalid", "Name a command to run, after --.");
  if (!/[/\\]/.test(name) && !which.sync(name, { nothrow: true })) {
    throw new AnteroomError("invalid", `There is no command "${name}" on the PATH.`);
  }
}

/** For reading, and for matching a required check. It is never run. */
export function spellCommand(command: readonly string[]): string {
  return command
    .map((word) => (/^[\w@%+=:,./\\-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
}
