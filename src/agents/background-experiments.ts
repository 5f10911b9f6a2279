import { spawn } from "node:child_process";
import { join } from "node:path";
import type { Workspace } from "../engine/workspace";

/** In a process of their own, so that neither the agent nor the user's terminal waits for them. */
export function experimentInBackground({ root, host, store }: Workspace, id: string): void {
  const args = [join(host.installation, "cli.js"), "-C", root, "check", "--unasked", id];
  const env = { ...process.env, ANTEROOM_HOME: store.stateFolder };
  spawn(process.execPath, args, { env, stdio: "ignore", detached: true, windowsHide: true })
    // The review then says that they have not run.
    .on("error", () => undefined)
    .unref();
}
