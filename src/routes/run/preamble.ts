import { pathWithin } from "../../disk/files";
import type { NewEffect } from "../../model/effect";
import { parentOf } from "../../model/paths";
import { listSome } from "../../model/text";
import { type Guard, spellCommand } from "../../sandbox/choose";
import { canBeReadOnly, linksLeadingOutside } from "../../sandbox/mounts";
import type { Shadow } from "../../shadow/shadow";

/** The first entries of a run's ledger: its command, and what this guard cannot see or hold. */
export function preambleFor(
  command: readonly string[],
  shadow: Shadow,
  guard: Guard,
  hasHooks: boolean,
  hookGaps: readonly string[] = [],
): NewEffect[] {
  const isCopy = guard.isolation === "copy";
  const unguardedLinks = linksLeadingOutside(shadow)
    .filter(({ target }) => isCopy || !canBeReadOnly(target, shadow.store.root))
    .map(({ path }) => path);
  const { scanner } = shadow.tracked;
  const missing = [...scanner.pathsWith("special"), ...scanner.pathsWith("unreadable")];
  const mirrored = shadow.mirrors.map(({ real }) => pathWithin(shadow.store.root, real.top));
  const unmirrored = scanner.pathsWith("git").filter((path) => !mirrored.includes(parentOf(path)));
  const why = guard.whyWeaker ? ` (no mount isolation: ${guard.whyWeaker})` : "";
  const gaps = [
    "The network, files outside the workspace, and what a service such as Docker does for the agent are not part of the transaction",
    isCopy &&
      `Weaker guard: the agent works in a copy, so it does not see the folders above it, and a write to the workspace's absolute path is not held${why}`,
    shadow.ignored.overlays.length > 0 &&
      `These large ignored folders can be emptied but not removed or renamed: ${listSome(shadow.ignored.overlays.map(({ path }) => path))}`,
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
