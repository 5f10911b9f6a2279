import type { Review } from "../../model/review";
import type { Progress, Route } from "../../model/transaction";

const NAMES: Record<Route["kind"], string> = { run: "Guarded run", staging: "Staging tools", hook: "Hook" };

const PROGRESS: Record<Progress["progress"], string> = {
  working: "still working",
  quiet: "gone quiet",
  "turn-ended": "ready for review",
  exited: "exited",
  lost: "the agent went before it had finished",
};

const WAYS_ROUND: Record<Route["kind"], string> = {
  run: "The agent worked on a copy, so a write to an absolute path could have escaped.",
  staging: "Staging tools do not hold edits made through a shell.",
  hook: "Hooks screen shell commands, but do not hold their edits.",
};

export function routeName({ route, hiddenAreReadable }: Pick<Review, "route" | "hiddenAreReadable">): string {
  const { kind, isolation, enforced } = route;
  return `${NAMES[kind]}${isolation && !enforced ? ", weaker guard" : ""}${hiddenAreReadable ? ", hidden files readable" : ""}`;
}

export function progressWords({ progress, exitCode, interrupted }: Progress): string {
  if (progress === "turn-ended" && interrupted) return "stopped before it had finished";
  return exitCode === undefined ? PROGRESS[progress] : `exited with code ${exitCode}`;
}

/** What this way in cannot hold or see, however well it went. */
export function blindSpotOf({ kind, enforced }: Route): string {
  const outside = "The network and files outside the workspace are not held.";
  return enforced ? outside : `${WAYS_ROUND[kind]} ${outside}`;
}
