import { once } from "node:events";
import { homedir, release, tmpdir } from "node:os";
import { text } from "node:stream/consumers";
import spawn from "cross-spawn";
import { findPrograms } from "../../disk/programs";
import type { Workspace } from "../../engine/workspace";
import { askJev, endpointOf, isRelay } from "../../evidence/jev/client";
import { redactSecrets } from "../../evidence/rules/secrets";
import { findRepository } from "../../git/git";
import { messageOf } from "../../model/errors";
import { printable } from "../../model/text";
import { ADAPTERS } from "../adapters/adapters";
import { connectionStatuses } from "../connect/status";
import { AGENT_NAMES, type AgentName } from "../names";
import { sandboxedAgentIn } from "../run/command";
import { examineGuard } from "./guard";

const PATIENCE_MS = 15_000;
const GREETING = {
  state: "Hello.",
  questions: { greeting: { type: "noul", instructions: "Is this a greeting?" } },
} as const;

export interface Outcome {
  isFine: boolean;
  summary: string;
  /** The one thing that would improve it. */
  step?: string;
}

interface Diagnosis {
  system: string;
  /** What a command with no sandbox of its own would get. */
  isolation: string | null;
  enforced: boolean;
  checks: ({ name: string } & Outcome)[];
}

/** Tries what Anteroom depends on. The result has no secret and no user's name, so that it can be passed on. */
export async function diagnose(workspace: Workspace): Promise<Diagnosis> {
  const guard = examineGuard(workspace);
  const examined: [string, Promise<Outcome | undefined>][] = [
    ["Guard", guard],
    ["Git", examineGit(workspace)],
    ...AGENT_NAMES.map((agent): [string, Promise<Outcome | undefined>] => [
      ADAPTERS[agent].title,
      examineAgent(workspace, agent),
    ]),
    ["Jev", examineJev(workspace)],
  ];
  const checks = await Promise.all(
    examined.map(async ([name, pending]) => {
      const outcome = await pending.catch(
        (error: unknown): Outcome => ({ isFine: false, summary: messageOf(error) }),
      );
      if (!outcome) return [];
      const { isFine, summary, step } = outcome;
      return [{ name, isFine, summary: await fitToShare(summary), step: step && (await fitToShare(step)) }];
    }),
  );
  const { isolation = null, enforced = false } = (await guard.catch(() => undefined)) ?? {};
  const system = `Anteroom ${ANTEROOM_VERSION}, Node ${process.versions.node}, ${process.platform} ${release()} ${process.arch}`;
  return { system, isolation, enforced, checks: checks.flat() };
}

export function diagnosisLines({ system, checks }: Diagnosis): string[] {
  const width = Math.max(...checks.map(({ name }) => name.length));
  const row = (mark: string, name: string, words: string): string =>
    `${mark.padEnd(4)}${name.padEnd(width)}  ${words}`;
  return [
    system,
    "",
    ...checks.flatMap(({ name, isFine, summary, step }) => [
      row(isFine ? "ok" : "!!", name, summary),
      ...(step ? [row("", "", `Next: ${step}`)] : []),
    ]),
  ];
}

async function examineGit({ root }: Workspace): Promise<Outcome> {
  const version = await versionOf("git", root);
  if (!version)
    return {
      isFine: false,
      summary: "Not on the PATH, so an agent's commits and pushes cannot be held.",
      step: "Install git.",
    };
  return {
    isFine: true,
    summary: `${version}. ${findRepository(root) ? "The workspace is in a repository." : "It finds no repository here."}`,
  };
}

/** Undefined for an agent that is neither installed nor connected. */
async function examineAgent(workspace: Workspace, agent: AgentName): Promise<Outcome | undefined> {
  const binary = ADAPTERS[agent].program?.binary;
  const version = binary && (await versionOf(binary, workspace.root));
  const connection = connectionStatuses(workspace).find((each) => each.agent === agent);
  if (!version && !connection) return undefined;
  const sandboxed = binary && sandboxedAgentIn([binary], workspace.root);
  const guard = sandboxed ? await examineGuard(workspace, sandboxed) : undefined;
  const weaker = guard?.enforced === false ? guard : undefined;
  const { state = "ready", heardAt, advice } = connection ?? {};
  const hooks = {
    ready: binary ? "It gets hooks in guarded runs only." : "It is connected.",
    unheard: "Its hooks are set, and have not been heard from.",
    reporting: `Its hooks last reported at ${heardAt}.`,
    broken: "Its hooks do not work.",
  }[state];
  const areHooksFine = state === "ready" || state === "reporting";
  const summary = [
    binary && `${version ?? "Not on the PATH"}.`,
    hooks,
    weaker && `Its guard: ${weaker.summary}`,
  ];
  return {
    isFine: areHooksFine && !weaker,
    summary: summary.filter(Boolean).join(" "),
    step: (!areHooksFine && advice) || weaker?.step,
  };
}

/** Asks about a fixed greeting, which tries the key, the proxy and the model, and sends nothing of the project's. */
async function examineJev({ store, host }: Workspace): Promise<Outcome> {
  const [settings, access] = [store.settings.read(), host.jevAccess()];
  if (settings["jev.mode"] === "off") return { isFine: true, summary: "Off, so nothing is sent." };
  if (!access) {
    const step = 'Run "Anteroom: Connect Jev", or set TYPESAFE_API_KEY for the command line.';
    return { isFine: false, summary: "On, with no API key.", step };
  }
  const { latencyMs } = await askJev(access, settings, GREETING, AbortSignal.timeout(PATIENCE_MS));
  const way = isRelay(access)
    ? "through your editor window"
    : `at ${new URL(endpointOf(access, settings)).origin}`;
  return { isFine: true, summary: `In ${settings["jev.mode"]} mode. It answered ${way} in ${latencyMs} ms.` };
}

/** Only the number is taken from what the program prints. Undefined if it is not installed. */
async function versionOf(name: string, root: string): Promise<string | undefined> {
  const [program] = findPrograms(name, root);
  if (!program) return undefined;
  const child = spawn(program, ["--version"], {
    cwd: tmpdir(),
    stdio: ["ignore", "pipe", "ignore"],
    timeout: PATIENCE_MS,
    windowsHide: true,
  });
  const printed = child.stdout ? text(child.stdout) : "";
  const [code] = await once(child, "exit");
  const version = code === 0 && /\d+\.\d+(\.\d+)?/.exec(await printed)?.[0];
  if (!version) throw new Error(`"${name} --version" did not give a version.`);
  return `Version ${version}`;
}

async function fitToShare(words: string): Promise<string> {
  const withoutLogins = words.replace(/(?<=:\/\/)[^\s/]*@/g, "");
  const { text } = await redactSecrets(
    homedir().length > 1 ? withoutLogins.replaceAll(homedir(), "~") : withoutLogins,
  );
  return printable(text);
}
