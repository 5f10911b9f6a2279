import type { Route } from "../../model/transaction";

type Run = Extract<Route, { kind: "run" }>;

const PROGRESS: Record<Run["progress"], string> = {
  working: "still working",
  quiet: "gone quiet",
  "turn-ended": "ended its turn",
  exited: "exited",
  lost: "the run was killed",
};

export function routeName(route: Route): string {
  if (route.kind === "run") return route.isolation === "mount" ? "Guarded run" : "Guarded run, weaker guard";
  return route.kind === "staging" ? "Staging tools" : "Hook";
}

export function routeProgress(route: Route): string {
  if (route.kind === "staging") return route.submitted ? "submitted" : "not submitted yet";
  if (route.kind === "hook") return route.previewedExactly ? "previewed exactly" : "not previewed exactly";
  return route.exitCode === undefined ? PROGRESS[route.progress] : `exited with code ${route.exitCode}`;
}

/** What this way in cannot hold or see, however well it went. */
export function blindSpotOf(route: Route): string {
  const outside = "The network and files outside the workspace are not held.";
  if (route.kind === "staging") return `Staging tools do not hold edits made through a shell. ${outside}`;
  if (route.kind === "hook") return `Hooks screen shell commands, but do not hold their edits. ${outside}`;
  if (route.isolation === "mount") return outside;
  return `The agent worked on a copy, so a write to an absolute path could have escaped. ${outside}`;
}
