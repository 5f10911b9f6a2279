import { AnteroomError } from "../model/errors";
import type { Isolation } from "../model/transaction";
import type { Shadow } from "../shadow/shadow";
import type { Store } from "../store/store";
import { probeBubblewrap } from "./bubblewrap";

export type IsolationChoice = Isolation | "auto";

/** What a command may reach besides its shadow. */
export interface Access {
  /** The installed program, which it may read and not write. */
  installation: string;
  /** Parts of the state folder that it may write. */
  exposed: readonly string[];
  /** Folders that it is to find empty, such as one with a daemon's socket. Only an enforcing sandbox can do that. */
  hidden?: readonly string[];
}

export interface Wrapped {
  command: readonly string[];
  cwd: string;
}

/** A way to start a command on a shadow, and what that way can promise. */
export interface Sandbox {
  /** Its name, for people and for records. */
  isolation: Isolation;
  /** Whether the command sees the shadow at the workspace's own path. */
  keepsPath: boolean;
  /** Whether a write to the real workspace is impossible. */
  isEnforced: boolean;
  /** A command is refused rather than run under the weaker guard. */
  mustBeEnforced?: boolean;
  /** Without overlays, large ignored folders are cloned. */
  hasOverlays: boolean;
  /** Why `auto` had to settle for a copy. */
  whyNoMount?: string;
  /** Why nothing keeps the command in its copy. */
  whyWeaker?: string;
  /** Whether it can keep the command from writing a path outside the workspace at `root`. */
  canProtect(path: string, root: string): boolean;
  /** What to start, and where, so that `command` runs in `folder`. */
  wrap(shadow: Shadow, command: readonly string[], folder: string, access: Access): Wrapped;
  /** Changes the command's variables. */
  environment?(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv;
  /** The command's own process, if that is not the one that was started. */
  innerProcess(pid: number): number | undefined;
}

/** The command runs in the shadow's own folder, and nothing keeps it there until it is confined. */
const COPY: Sandbox = {
  isolation: "copy",
  keepsPath: false,
  isEnforced: false,
  hasOverlays: false,
  canProtect: () => false,
  wrap: (_shadow, command, cwd) => ({ command, cwd }),
  innerProcess: () => undefined,
};

export const TURNED_OFF = "the setting run.sandbox is off";

/** `sandboxedAgent` is the name of an agent that will start a sandbox of its own, which Anteroom's must not break. */
export async function chooseSandbox(
  store: Store,
  choice: IsolationChoice,
  sandboxedAgent?: string,
): Promise<Sandbox> {
  await store.prepare();
  if (choice !== "mount" && !store.settings.read()["run.sandbox"]) return { ...COPY, whyWeaker: TURNED_OFF };
  const whyWeaker =
    sandboxedAgent && `${sandboxedAgent} keeps its own sandbox, which cannot start inside Anteroom's`;
  if (choice === "copy") return { ...COPY, whyWeaker };
  const probed = probeBubblewrap(store.folder, store.root, choice === "auto" && sandboxedAgent !== undefined);
  if (typeof probed !== "string") return probed;
  if (choice === "auto") return { ...COPY, whyNoMount: probed, whyWeaker };
  throw new AnteroomError("failed", `Mount isolation is not available here: ${probed}.`);
}
