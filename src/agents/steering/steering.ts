import { join } from "node:path";
import { replaceFile, uniqueName } from "../../disk/files";
import { hashBytes } from "../../disk/read-state";
import type { Workspace } from "../../engine/workspace";
import { type Consultation, consult, type Plan } from "../../evidence/jev/steering";
import type { NewEffect } from "../../model/effect";
import { refusalEffect } from "../../model/effect";
import type { Settings } from "../../model/settings";
import { count, listSome } from "../../model/text";
import type { Store } from "../../store/store";
import type { AgentName } from "../names";
import { Catalogue } from "./catalogue";
import { hiddenAs, hiddenTools, readTurn, type Turn, writeTurn } from "./turn";

export const SWITCHES = ["steer.tools", "steer.skills", "steer.model"] as const;

export function isSteering(settings: Settings): boolean {
  return settings["jev.mode"] !== "off" && SWITCHES.some((key) => settings[key]);
}

export function lastRequestFile(store: Store): string {
  return join(store.folder, "steering-request.json");
}

/** What Jev chose for a prompt. */
export interface Choice extends Consultation {
  turn: Turn;
}

/** Asks Jev, and changes nothing. With no `args`, no model is picked. */
export async function choose(
  { root, host }: Workspace,
  agent: AgentName,
  settings: Settings,
  prompt: string,
  args: readonly string[] | undefined,
): Promise<Choice> {
  const catalogue = new Catalogue(agent, root, settings);
  const undecided = turnOf(catalogue, settings);
  const consultation = await consult(host.jevAccess(), settings, prompt, catalogue.menu(args));
  const { id, basis } = undecided;
  return { ...consultation, turn: { ...turnOf(catalogue, settings, consultation.plan), id, basis } };
}

/** Steers one conversation, whose hooks find the turn in `folder`. Each method returns what the ledger should have. */
export class Steering {
  constructor(
    private readonly workspace: Workspace,
    private readonly agent: AgentName,
    private readonly folder: string,
  ) {}

  /** `made` is a choice for this very prompt, made before the agent was started. */
  async beginTurn(prompt: string, args: readonly string[] | undefined, made?: Choice): Promise<NewEffect[]> {
    const { workspace, agent, folder } = this;
    const { store } = workspace;
    const settings = store.settings.read();
    this.endTurn();
    if (!isSteering(settings)) return [];
    // It holds the place, so that an answer which comes after a later prompt finds that taken.
    const waiting = turnOf(new Catalogue(agent, workspace.root, settings), settings);
    writeTurn(folder, waiting);
    const { turn, plan, request, reply } = made ?? (await choose(workspace, agent, settings, prompt, args));
    const isCurrent = readTurn(folder)?.id === waiting.id;
    const reason =
      isCurrent && !this.isOutdated(turn) ? plan.reason : "The prompt or the tools changed meanwhile";
    if (isCurrent) writeTurn(folder, reason ? undefined : turn);

    const summary = reason ? `Not steered. ${reason}` : describe(turn);
    const { skills, model } = reason ? waiting : turn;
    const done = { hiddenTools: reason ? 0 : hiddenTools(turn).length, skills, model };
    if (request) replaceFile(lastRequestFile(store), JSON.stringify(request));
    const steering = { turn: turn.id, isDry: turn.isDry, plan: done };
    store.audit.add({ event: "steered", by: "jev", agent, summary, costUsd: reply?.costUsd, steering });
    return [{ kind: "steering", origin: "anteroom", summary }];
  }

  /** Before a call of a tool, or of the model. It drops a turn that no longer holds, so call it before answering. */
  noteCall(call?: { name: string; input: unknown }): NewEffect[] {
    const turn = readTurn(this.folder);
    if (turn && this.isOutdated(turn)) {
      this.endTurn();
      return [
        {
          kind: "steering",
          origin: "anteroom",
          summary: "Steering ended, as the tools or its settings changed",
        },
      ];
    }
    if (!turn || !call) return [];
    const log = (summary: string, what: { hiddenTool: string } | { usedSkill: string }): void => {
      const steering = { turn: turn.id, isDry: turn.isDry, ...what };
      this.workspace.store.audit.add({ event: "steered", by: "agent", agent: this.agent, summary, steering });
    };
    if (!hiddenAs(turn, call.name)) {
      for (const usedSkill of turn.skills.filter((skill) => loads(call, skill)))
        log(`Used the skill ${usedSkill}`, { usedSkill });
      return [];
    }
    const summary = turn.isDry
      ? `Called ${call.name}, which steering would have hidden`
      : `Turned back ${call.name}, which steering had hidden`;
    log(summary, { hiddenTool: call.name });
    return turn.isDry ? [] : [refusalEffect(summary)];
  }

  endTurn(): void {
    writeTurn(this.folder, undefined);
  }

  private isOutdated({ basis }: Turn): boolean {
    const settings = this.workspace.store.settings.read();
    return basis !== basisOf(new Catalogue(this.agent, this.workspace.root, settings), settings);
  }
}

function turnOf(catalogue: Catalogue, settings: Settings, plan?: Plan): Turn {
  const categories = catalogue.categories();
  const hidden = categories.filter(({ name }) => plan?.hidden.includes(name));
  return {
    id: uniqueName(),
    basis: basisOf(catalogue, settings),
    isDry: settings["steer.dryRun"],
    hidden,
    kept: [
      ...categories.flatMap((each) => (hidden.includes(each) ? [] : each.tools)),
      ...catalogue.allowed(),
    ],
    skills: plan?.skills ?? [],
    model: catalogue.modelFor(plan?.route ?? null),
  };
}

function basisOf(catalogue: Catalogue, settings: Settings): string {
  const own = Object.entries(settings).filter(([key]) => key.startsWith("steer."));
  return hashBytes(JSON.stringify([isSteering(settings), own, catalogue.categories()]));
}

function describe(turn: Turn): string {
  const { isDry, hidden, skills, model } = turn;
  const parts = [
    hidden.length > 0 &&
      `${count(hiddenTools(turn).length, "tool")} hidden (${listSome(
        hidden.map(({ name }) => name),
        8,
      )})`,
    skills.length > 0 && `${skills.join(", ")} suggested`,
    model && `${model} picked`,
  ];
  return `${isDry ? "Dry run, so nothing was steered. Jev's choice" : "Steered"}: ${parts.filter(Boolean).join("; ")}`;
}

/** Through the agent's tool for skills, or by reading its file. */
function loads({ name, input }: { name: string; input: unknown }, skill: string): boolean {
  const text = JSON.stringify(input ?? "").replaceAll("\\\\", "/");
  return text.includes(`/${skill}/SKILL.md`) || (/skill/i.test(name) && text.includes(`"${skill}"`));
}
