import { exists, readIfPresent } from "../../disk/files";
import { findPrograms } from "../../disk/programs";
import type { Workspace } from "../../engine/workspace";
import { tryConfinement } from "../../sandbox/confine";
import { chooseSandbox, TURNED_OFF } from "../../sandbox/sandbox";
import type { Outcome } from "./doctor";

const CONTAINER_MARKS = ["/.dockerenv", "/run/.containerenv"];
const APPARMOR_SWITCH = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
const APPARMOR_PROFILE =
  "sudo apt install apparmor-profiles && sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && sudo systemctl reload apparmor";

interface GuardOutcome extends Outcome {
  isolation: string;
  enforced: boolean;
}

/** The guard that a run would get now, found by the probes that a run makes. */
export async function examineGuard(workspace: Workspace, sandboxedAgent?: string): Promise<GuardOutcome> {
  const { isolation, isEnforced, hasOverlays, whyNoMount, whyWeaker } = await chooseSandbox(
    workspace.store,
    "auto",
    sandboxedAgent,
  );
  if (isEnforced) {
    const step = hasOverlays
      ? undefined
      : "Install bubblewrap 0.11 or later, and large ignored folders need no copy.";
    const summary = "Enforced by bubblewrap. The agent works at the workspace's own path (mount).";
    return { isolation, enforced: true, isFine: true, summary, step };
  }
  const tried = whyWeaker ?? tryConfinement(workspace.store, workspace.host.installation);
  const noMount = whyNoMount && process.platform === "linux" ? ` No mount isolation: ${whyNoMount}.` : "";
  if (typeof tried !== "string") {
    const summary = `Enforced by ${tried.name}. The agent works in a copy.${noMount}`;
    return { isolation, enforced: true, isFine: true, summary, step: wayToMount(workspace) };
  }
  const summary = `Weaker, because ${tried}. The agent works in a copy, a write to the workspace's own path is not held, and nothing is auto-applied.${noMount}`;
  return {
    isolation,
    enforced: false,
    isFine: false,
    summary,
    step: wayToEnforce(workspace, tried, sandboxedAgent),
  };
}

function wayToEnforce(workspace: Workspace, why: string, sandboxedAgent: string | undefined): string {
  if (why === TURNED_OFF) return "Run: anteroom config set run.sandbox true";
  if (process.platform === "win32") return "Open the project in WSL 2, and install bubblewrap there.";
  if (sandboxedAgent)
    return `Turn off ${sandboxedAgent}'s own sandbox, and Anteroom's takes its place. That one guards the workspace alone.`;
  const system =
    process.platform === "linux"
      ? "Use a kernel of 6.2 or later that has Landlock turned on."
      : "Report this as a bug.";
  return wayToMount(workspace) ?? system;
}

function wayToMount({ root }: Workspace): string | undefined {
  if (process.platform !== "linux") return undefined;
  if (findPrograms("bwrap", root).length === 0)
    return "Install bubblewrap with your package manager, and the agent works at the workspace's own path.";
  if (CONTAINER_MARKS.some(exists))
    return "Start the container with a profile that allows user namespaces, which bubblewrap needs.";
  return readIfPresent(APPARMOR_SWITCH)?.toString().trim() === "1"
    ? `Let bubblewrap past AppArmor: ${APPARMOR_PROFILE}`
    : "Allow user namespaces, which bubblewrap needs. Check: sysctl user.max_user_namespaces kernel.unprivileged_userns_clone";
}
