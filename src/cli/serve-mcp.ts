import { homedir } from "node:os";
import { serveInsideRun, serveStagingTools } from "../agents/mcp/server";
import { realPathSoFar } from "../disk/files";
import type { Workspace } from "../engine/workspace";
import { findWorkspaceRoot } from "../engine/workspace-root";
import { exitCodeOf } from "../model/errors";
import { RUN_VARIABLE } from "../sandbox/launch";
import { Output } from "./output";
import { Session } from "./session";

/** `anteroom mcp`. It is a bundle of its own, with its own error class, so it reports its own failure. */
export async function serveMcp(
  named: string | undefined,
  from: string | undefined,
  agent: string,
  isJson: boolean,
): Promise<void> {
  const output = new Output(isJson);
  try {
    if (process.env[RUN_VARIABLE]) return await serveInsideRun();
    const openAt = (root: string | undefined): Promise<Workspace> => new Session(output, () => root).open();
    const opened = new Map<string, Workspace>();
    const open = async (folder: string): Promise<Workspace> => {
      const workspace = opened.get(folder) ?? (await openAt(findWorkspaceRoot(folder)));
      opened.set(folder, workspace);
      return workspace;
    };
    const isPlaced =
      named !== undefined || (from === undefined && process.cwd() !== realPathSoFar(homedir()));
    await serveStagingTools(isPlaced ? await openAt(named) : { open, folder: from ?? "." }, agent);
  } catch (error) {
    output.fail(error);
    process.exitCode = exitCodeOf(error);
  }
}
