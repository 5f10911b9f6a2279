import { resolve } from "node:path";
import { pathWithin, realPathSoFar } from "../../disk/files";
import type { NewEffect } from "../../model/effect";
import { sameState } from "../../model/file-state";
import type { WorkspacePath } from "../../model/paths";
import { shorten } from "../../model/text";
import type { Shadow } from "../../shadow/shadow";
import type { AgentEvent } from "./reporter";

const LONGEST_SUMMARY = 4000;

/** The ledger's entry for something that the agent reported. `folder` is where the run started. */
export function effectOf(event: AgentEvent, shadow: Shadow, folder: WorkspacePath): NewEffect | undefined {
  const effect = unshortened(event, shadow, folder);
  return effect && { ...effect, summary: shorten(effect.summary, LONGEST_SUMMARY) };
}

function unshortened(event: AgentEvent, shadow: Shadow, folder: WorkspacePath): NewEffect | undefined {
  const origin = "agent";
  switch (event.kind) {
    case "session-start":
    case "told":
      return undefined;
    case "prompt":
      if (!event.isUsers) return { kind: "tool", origin, summary: `Prompted itself: ${event.text}` };
      return { kind: "request", origin: "user", summary: event.text };
    case "turn-end":
      return { kind: "turn-end", origin, summary: "Ended its turn" };
    case "pause":
      return { kind: "tool", origin, summary: "Paused for its work in the background" };
    case "command":
      return { kind: "command", origin, summary: event.command, exitCode: event.exitCode };
    case "tool":
      return { kind: "tool", origin, summary: event.name };
    case "refusal":
      return { kind: "refusal", origin, summary: event.summary, mark: "refused" };
    case "read":
    case "write":
      return fileEffect(event, shadow, resolve(shadow.agentRoot, folder, event.path));
  }
}

function fileEffect(
  event: Extract<AgentEvent, { path: string }>,
  shadow: Shadow,
  absolute: string,
): NewEffect {
  const spelled =
    pathWithin(shadow.agentRoot, absolute) ?? pathWithin(shadow.agentRoot, realPathSoFar(absolute));
  // Through a symlink, the file that really changes is the one that the diff will show.
  const path = spelled && (pathWithin(shadow.root, realPathSoFar(`${shadow.root}/${spelled}`)) ?? spelled);
  if (event.kind === "read") {
    const base = path ? shadow.base.stateOf(path) : undefined;
    const isWorkspaces = path && base?.kind === "file" && sameState(base, shadow.held.stateOf(path));
    return {
      kind: "read",
      origin: "agent",
      summary: `Read ${path || absolute}`,
      path: path || absolute,
      seen: isWorkspaces ? base.blob : undefined,
    };
  }
  if (!path)
    return {
      kind: "write",
      origin: "agent",
      summary: `${event.tool} ${absolute}`,
      path: absolute,
      mark: "not-held",
    };
  return {
    kind: shadow.tracks(path) ? "write" : "ignored",
    origin: "agent",
    summary: `${event.tool} ${path}`,
    path,
  };
}
