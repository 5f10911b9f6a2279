import { createBirpc } from "birpc";
import { EngineApi } from "./api";
import type { EngineEvents } from "./open-workspaces";
import { runTerminalJob } from "./terminal-job";
import { WIRE } from "./wire";

/** Serves one editor window, for as long as its channel is open. */
function serve(): void {
  const api = new EngineApi(() => editor);
  const editor: EngineEvents = createBirpc<EngineEvents, EngineApi>(api, {
    ...WIRE,
    eventNames: ["snapshotChanged", "reviewsChanged", "notify", "logError", "progress", "stopPost"],
    // With a callback, a closed channel is not an uncaught error.
    post: (message): unknown => process.send?.(message, undefined, undefined, () => undefined),
    on: (listener): unknown => process.on("message", listener),
  });
  // No exit here: a commit that is under way finishes, and then nothing keeps the process alive.
  process.once("disconnect", () => api.closeAll());
}

const [jobFile] = process.argv.slice(2);
if (jobFile) void runTerminalJob(jobFile);
else serve();
