import type { Settings } from "../model/settings";
import { count } from "../model/text";
import type { AuditEntry } from "../store/audit-log";

export interface SteeringRecord {
  turns: number;
  toolsHidden: number;
  callsTurnedBack: number;
  skillsSuggested: number;
  skillsUsed: number;
  turnsByModel: Record<string, number>;
  /** Of the turns in which it would have hidden tools, those in which the agent went on to call one. */
  dryRun: { turns: number; turnsWithHiddenTools: number; turnsThatUsedOne: number };
}

export function steeringRecordOf(entries: readonly AuditEntry[]): SteeringRecord {
  const all = entries.flatMap(({ steering }) => steering ?? []);
  const [acted, dry] = [all.filter(({ isDry }) => !isDry), all.filter(({ isDry }) => isDry)];
  const plans = acted.flatMap(({ plan }) => plan ?? []);
  const models = plans.flatMap(({ model }) => model ?? []);
  const used = acted.flatMap(({ turn, usedSkill }) => (usedSkill ? `${turn} ${usedSkill}` : []));
  return {
    turns: plans.length,
    toolsHidden: plans.reduce((sum, { hiddenTools }) => sum + hiddenTools, 0),
    callsTurnedBack: acted.filter(({ hiddenTool }) => hiddenTool).length,
    skillsSuggested: plans.flatMap(({ skills }) => skills).length,
    skillsUsed: new Set(used).size,
    turnsByModel: Object.fromEntries(
      [...new Set(models)].map((model) => [model, models.filter((each) => each === model).length]),
    ),
    dryRun: {
      turns: dry.filter(({ plan }) => plan).length,
      turnsWithHiddenTools: dry.filter(({ plan }) => plan?.hiddenTools).length,
      turnsThatUsedOne: new Set(dry.flatMap(({ turn, hiddenTool }) => (hiddenTool ? turn : []))).size,
    },
  };
}

/** The switches and the counts, as the Overview and `status` both show them. */
export function steeringRows(settings: Settings, record: SteeringRecord): [name: string, value: string][] {
  const { toolsHidden, callsTurnedBack, skillsSuggested, skillsUsed, turnsByModel, dryRun } = record;
  const state = (isOn: boolean): string => {
    if (!isOn) return "off";
    return settings["jev.mode"] === "off" ? "on, once Jev is" : settings["steer.dryRun"] ? "dry run" : "on";
  };
  const models = Object.entries(turnsByModel).map(([model, turns]) => `${count(turns, "turn")} on ${model}`);
  const rows: [string, string][] = [
    [
      "Tools",
      `${state(settings["steer.tools"])}; ${toolsHidden} hidden, ${count(callsTurnedBack, "call")} turned back`,
    ],
    ["Skills", `${state(settings["steer.skills"])}; ${skillsSuggested} suggested, ${skillsUsed} used`],
    ["Model", `${state(settings["steer.model"])}; ${models.join(", ") || "none picked"}`],
  ];
  const tried = `The agent used a tool that would have been hidden in ${dryRun.turnsThatUsedOne} of ${count(dryRun.turnsWithHiddenTools, "turn")}`;
  return dryRun.turns > 0 ? [...rows, ["Dry run", tried]] : rows;
}
