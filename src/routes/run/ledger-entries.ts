import { resolve } from "node:path";
import { pathWithin, realPathSoFar } from "../../disk/files";
import type { StoredTransaction } from "../../engine/stored-transaction";
import type { NewEffect } from "../../model/effect";
import { LONGEST_SUMMARY } from "../../model/effect";
import type { WorkspacePath } from "../../model/paths";
import { count, HIDDEN_ARE_READABLE, listSome, shorten } from "../../model/text";
import type { Route } from "../../model/transaction";
import { spellCommand } from "../../sandbox/launch";
import type { Sandbox } from "../../sandbox/sandbox";
import type { Shadow } from "../../shadow/shadow";
import type { AgentEvent } from "./reporter";

const MOST_LISTED_WRITES = 100;
const VERBS = {
  create: "Created",
  modify: "Changed",
  delete: "Deleted",
  rename: "Renamed",
  mode: "Changed the mode of",
};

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
    case "steered-call":
      return undefined;
    case "prompt":
      // The user's own is logged as their request.
      return event.isUsers ? undefined : { kind: "tool", origin, summary: `Prompted itself: ${event.text}` };
    case "turn-end":
      return {
        kind: "turn-end",
        origin,
        summary: event.isCutShort ? "Its turn was cut short" : "Ended its turn",
      };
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
    return {
      kind: "read",
      origin: "agent",
      summary: `Read ${path || absolute}`,
      path: path || absolute,
      seen: path ? shadow.noteRead(path) : undefined,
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

/** The first entries of a run's ledger: its command, and what this guard cannot see or hold. */
export function preambleFor(
  command: readonly string[],
  shadow: Shadow,
  sandbox: Sandbox,
  hasHooks: boolean,
  hookGaps: readonly string[] = [],
): NewEffect[] {
  const unguardedLinks = shadow
    .linksLeadingOutside()
    .filter(({ target, isCopied }) => !isCopied && !sandbox.canProtect(target, shadow.slot.store.root))
    .map(({ path }) => path);
  const { files: missing, repositories: unmirrored } = shadow.missing();
  const why = sandbox.whyNoMount ? ` (no mount isolation: ${sandbox.whyNoMount})` : "";
  const gaps = [
    "The network, files outside the workspace, and what a service such as Docker does for the agent are not part of the transaction",
    !sandbox.keepsPath && `The agent works in a copy, so it does not see the folders above it${why}`,
    !sandbox.isEnforced &&
      `Weaker guard: a write to the workspace's absolute path is not held, because ${sandbox.whyWeaker}`,
    shadow.leavesHiddenReadable && HIDDEN_ARE_READABLE,
    shadow.overlays.length > 0 &&
      `These large ignored folders can be emptied but not removed or renamed: ${listSome(shadow.overlays.map(({ path }) => path))}`,
    unmirrored.length > 0 &&
      `Git cannot read ${listSome(unmirrored)} here, so the agent has no git there. Try git status`,
    ...hookGaps,
    !hasHooks && "Only the command and its net changes are seen, not its reads or the commands that it runs",
    unguardedLinks.length > 0 &&
      `Writes through symlinks that lead outside are not held: ${listSome(unguardedLinks)}`,
    missing.length > 0 && `These could not be copied, so the agent does not see them: ${listSome(missing)}`,
  ].filter((summary) => summary !== false);
  return [
    { kind: "command", origin: "user", summary: spellCommand(command) },
    ...gaps.map((summary): NewEffect => ({ kind: "gap", origin: "anteroom", summary })),
  ];
}

/** Changes that no tool call accounts for: those of shell commands, or of an agent without hooks. */
export function unreportedWrites(stored: StoredTransaction): NewEffect[] {
  const known = new Set(stored.effects.flatMap(({ kind, path }) => (kind === "write" ? [path] : [])));
  const unreported = stored.workspace.contents.of(stored).changes.filter(({ path }) => !known.has(path));
  const entry = (summary: string, path?: string): NewEffect => ({
    kind: "write",
    origin: "scan",
    summary,
    path,
  });
  const listed = unreported
    .slice(0, Math.max(0, MOST_LISTED_WRITES - known.size))
    .map(({ kind, path, from }) =>
      entry(`${VERBS[kind]} ${from === undefined ? "" : `${from} to `}${path}`, path),
    );
  const more = unreported.length - listed.length;
  if (more === 0 || known.has(undefined)) return listed;
  return [...listed, entry(`Changed ${count(more, "more file")}; the diff has them all`)];
}

export function routeIn({ isolation, isEnforced }: Pick<Sandbox, "isolation" | "isEnforced">): Route {
  const gap = {
    message: "The agent ran in a copy of the workspace, which a write to an absolute path can escape",
    remedy: "Auto-apply needs an enforced guard. `anteroom doctor` says how to get one.",
  };
  return { kind: "run", isolation, enforced: isEnforced, ...(!isEnforced && { gap }) };
}
