import * as z from "zod";
import { disk } from "../../disk/disk";
import { exists, pathWithin, realPathSoFar } from "../../disk/files";
import { readJsonLines } from "../../disk/json";
import { hashBytes } from "../../disk/read-state";
import { TreeView } from "../../disk/tree-view";
import type { NewEffect } from "../../model/effect";
import { LONGEST_SUMMARY } from "../../model/effect";
import { ABSENT, type BlobId } from "../../model/file-state";
import { shorten } from "../../model/text";
import type { AgentEvent } from "../../routes/run/reporter";
import { unheldCallsFile } from "../../store/hook-files";
import { agentEvents } from "../adapters/adapters";
import type { HookCall } from "./triage";
import { stampOf } from "./unheld-calls";

const unheldCallSchema = z.object({
  event: z.string(),
  cwd: z.string(),
  stamp: z.string().optional(),
  payload: z.unknown(),
});
type UnheldCall = z.infer<typeof unheldCallSchema>;

/** Gives `store` the ledger's entries for the calls that were not held. They are kept until it has returned. */
export function takeUnheldCalls(call: HookCall, store: (effects: NewEffect[]) => void): void {
  const [file, taken] = [unheldCallsFile(call.folder), `${unheldCallsFile(call.folder)}.taken`];
  const storeTaken = (): void => {
    store(readJsonLines(taken, unheldCallSchema).flatMap((line) => (line ? effectsOf(call, line) : [])));
    disk.remove(taken);
  };
  if (exists(taken)) storeTaken();
  if (!exists(file)) return;
  disk.rename(file, taken);
  storeTaken();
}

function effectsOf({ agent, root }: HookCall, { event, cwd, stamp, payload }: UnheldCall): NewEffect[] {
  try {
    return agentEvents(agent, event, payload, cwd).flatMap((each) => {
      const effect = effectOf(each, root, stamp);
      return effect
        ? [{ ...effect, origin: "agent", summary: shorten(effect.summary, LONGEST_SUMMARY) }]
        : [];
    });
  } catch {
    return [{ kind: "gap", origin: "anteroom", summary: "The report of a tool call could not be read" }];
  }
}

function effectOf(
  event: AgentEvent,
  root: string,
  stamp: string | undefined,
): Omit<NewEffect, "origin"> | undefined {
  switch (event.kind) {
    case "read": {
      const path = pathWithin(root, realPathSoFar(event.path));
      return {
        kind: "read",
        summary: `Read ${path || event.path}`,
        path: path || event.path,
        seen: path && stamp ? seenAt(root, path, stamp) : undefined,
      };
    }
    case "command":
      return { kind: "command", summary: event.command, exitCode: event.exitCode, mark: "not-held" };
    case "tool":
      return { kind: "tool", summary: event.name };
    case "refusal":
      return { kind: "refusal", summary: event.summary, mark: "refused" };
    default:
      return undefined;
  }
}

/** What the agent read. If the file has changed since, that is lost, and this is a hash that it cannot have. */
function seenAt(root: string, path: string, stamp: string): BlobId | undefined {
  const tree = new TreeView(root);
  const state = tree.ifReadable(() => tree.state(path)) ?? ABSENT;
  if (stampOf(tree.absolute(path)) !== stamp)
    return state.kind === "directory" ? undefined : hashBytes(stamp);
  return state.kind === "file" ? state.blob : undefined;
}
