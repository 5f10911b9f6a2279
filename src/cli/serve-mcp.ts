import { serveInsideRun, serveStagingTools } from "../agents/mcp/server";
import { exitCodeOf } from "../model/errors";
import { RUN_VARIABLE } from "../sandbox/launch";
import { Output } from "./output";
import { Session } from "./session";

/** `anteroom mcp`. It is a bundle of its own, with its own error class, so it reports its own failure. */
export async function serveMcp(folder: string | undefined, agent: string, isJson: boolean): Promise<void> {
  const output = new Output(isJson);
  try {
    if (process.env[RUN_VARIABLE]) await serveInsideRun();
    else await serveStagingTools(await new Session(output, () => folder).open(), agent);
  } catch (error) {
    output.fail(error);
    process.exitCode = exitCodeOf(error);
  }
}
