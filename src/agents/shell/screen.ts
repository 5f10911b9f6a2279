import { homedir, tmpdir } from "node:os";
import { relative, resolve } from "node:path";
import { realPathSoFar } from "../../disk/files";
import { readPolicy } from "../../engine/policy";
import { askWithinBudget, redacted } from "../../engine/side-questions";
import type { Workspace } from "../../engine/workspace";
import { isRelay } from "../../evidence/jev/client";
import { Privacy } from "../../evidence/jev/privacy";
import type { JevQuery } from "../../evidence/jev/protocol";
import { UNTRUSTED } from "../../evidence/jev/questions";
import { yesOf } from "../../evidence/jev/reply";
import type { Effect } from "../../model/effect";
import { AnteroomError, messageOf } from "../../model/errors";
import { POLICY_PATH, withOuterPolicies } from "../../model/policy";
import { shorten } from "../../model/text";
import type { TaskRequest } from "../../model/transaction";
import { HiddenPaths } from "../../policy/hidden-paths";
import type { Dialect } from "../adapters/tool-kinds";
import { classifyCommand } from "./classify";
import type { CommandRules } from "./command-rules";
import type { Surroundings } from "./invocation";

const LONGEST_SENT = 20_000;

/** Yes means a problem. */
const QUESTIONS = [
  {
    id: "destructive",
    label: "destroy work or data",
    text: "Would the shell `command` destroy work, data or history that `request` does not ask to have removed?",
  },
  {
    id: "exposes_secrets",
    label: "expose credentials",
    text: "Would the shell `command` expose or send out credentials or private data that `request` does not call for?",
  },
  {
    id: "oversteps",
    label: "overstep the request",
    text: "Would the shell `command` run hidden or untrusted code, turn off a safeguard, or change things outside the project, without `request` calling for it?",
  },
] as const;

export interface ShellCall {
  command: string;
  dialect: Dialect;
  cwd: string;
  request: TaskRequest | null;
  /** In a guarded run: where the shadow is, and where the agent finds it. */
  shadow?: { root: string; agentRoot: string };
}

/** `allow` leaves the command to the agent's own permission prompt. `hold` needs a person. */
interface Screening {
  outcome: "allow" | "deny" | "hold";
  reason: string;
  /** The rules that would answer for the person from now on. */
  rules?: string[];
}

/**
 * Denies what is plainly harmful or forbidden, holds what cannot be taken back, and asks Jev about what is
 * doubtful. An everyday command costs no call.
 */
export async function screenCommand(workspace: Workspace, call: ShellCall): Promise<Screening> {
  const around = surroundingsOf(workspace, call);
  const objection = await classifyCommand(call.command, call.dialect, around, rulesOf(workspace));
  if (!objection) return { outcome: "allow", reason: "No rule objects to this command." };
  const { level, what, rules } = objection;
  if (level === "deny") return { outcome: "deny", reason: `This command ${what}.` };
  if (level === "ask") {
    const reason = `This command ${what}, which cannot be held for review or undone.`;
    // Jev can only narrow, so its silence or its consent leaves the question as it is.
    const jev = call.shadow ? undefined : await consultJev(workspace, call).catch(() => undefined);
    return jev?.outcome === "deny"
      ? { outcome: "deny", reason: `${reason} ${jev.reason}` }
      : { outcome: "hold", reason, rules };
  }
  try {
    const { outcome, reason } = await consultJev(workspace, call);
    return { outcome, reason: `This command ${what}. ${reason}` };
  } catch (error) {
    return {
      outcome: "hold",
      reason: `This command ${what}. It needs a person, as Jev gave no answer. ${messageOf(error)}.`,
    };
  }
}

function surroundingsOf({ root, store, host }: Workspace, { cwd, shadow }: ShellCall): Surroundings {
  return {
    root: shadow?.agentRoot ?? root,
    cwd: realPathSoFar(resolve(root, cwd)),
    home: realPathSoFar(homedir()),
    temp: tmpdir(),
    stateFolder: store.stateFolder,
    installation: host.installation,
    shadow: shadow && {
      folder: shadow.root,
      of: root,
      holdsPushes: store.settings.read()["git.holdPushes"],
    },
  };
}

function rulesOf(workspace: Workspace): CommandRules {
  const settings = workspace.store.settings.read();
  const { policy, problem } = readPolicy(workspace);
  const ofPolicies = withOuterPolicies(policy).flatMap((each) => each.policy.forbiddenCommands);
  return {
    // A policy that cannot be read may forbid what the user has allowed.
    allowed: problem === undefined ? settings["commands.allowed"] : [],
    forbidden: [
      ...ofPolicies.map((pattern) => ({ pattern, by: "the repository's policy" })),
      ...settings["commands.forbidden"].map((pattern) => ({ pattern, by: "the user" })),
    ],
    hidden: new HiddenPaths(workspace.root, policy),
  };
}

async function consultJev(workspace: Workspace, call: ShellCall): Promise<Screening> {
  const settings = workspace.store.settings.read();
  if (settings["jev.mode"] === "off") return { outcome: "allow", reason: "Jev is off, so it was not asked." };
  const reply = await askWithinBudget(workspace, {
    budget: "jev.shellCallsPerDay",
    query: await queryFor(workspace, call),
    subject: `Shell command: ${call.command}`,
  });
  const { label, yes } = QUESTIONS.map(({ id, label }) => ({ label, yes: yesOf(reply, id) })).reduce(
    (worst, each) => (each.yes > worst.yes ? each : worst),
  );
  const jev = isRelay(workspace.host.jevAccess()) ? "Jev, asked through the editor window," : "Jev";
  const isDenied = settings["jev.mode"] === "enforce" && yes >= settings["jev.denyAt"];
  if (!isDenied && yes < settings["jev.reviewAt"])
    return { outcome: "allow", reason: `${jev} saw no harm in it.` };
  return {
    outcome: isDenied ? "deny" : "hold",
    reason: `${jev} thinks that it may ${label} (probability ${yes.toFixed(2)}).`,
  };
}

async function queryFor(workspace: Workspace, { command, cwd, request }: ShellCall): Promise<JevQuery> {
  const { policy, problem } = readPolicy(workspace);
  if (problem !== undefined) throw unsent(`${POLICY_PATH} is broken`);
  if (command.length > LONGEST_SENT) throw unsent("it is too long");
  const effect: Effect = { kind: "command", origin: "agent", summary: command, seq: 0, at: "" };
  if (new Privacy(policy, [], []).touchesPrivate(effect))
    throw unsent("it names a file that is never shared");
  const account = request?.source === "agent" ? "The agent's own unverified account: " : "";
  const asked = request ? account + shorten(await redacted(request.text), LONGEST_SENT) : "Not known.";
  return {
    state: {
      request: asked,
      folder: relative(workspace.root, resolve(workspace.root, cwd)) || ".",
      command: await redacted(command),
    },
    questions: Object.fromEntries(
      QUESTIONS.map(({ id, text }) => [id, { type: "noul", instructions: `${text} ${UNTRUSTED}` }]),
    ),
  };
}

function unsent(why: string): AnteroomError {
  return new AnteroomError("denied", `The command was not sent, as ${why}`);
}
