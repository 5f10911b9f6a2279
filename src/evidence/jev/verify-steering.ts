import pLimit from "p-limit";
import * as z from "zod";
import { plainNameSchema, type Settings } from "../../model/settings";
import type { JevAccess } from "./client";
import type { Tally } from "./measure";
import { consult, type Plan, ROUTE_DESCRIPTIONS } from "./steering";

const CASES_AT_ONCE = 4;

const described = z.record(plainNameSchema, z.string()).default({});
const caseSchema = z.strictObject({
  prompt: z.string().min(1),
  /** The categories that it needs, and the skills that fit it. */
  needs: z.array(z.string()).default([]),
  skills: z.array(z.string()).default([]),
  route: z.enum(["fast", "reasoning"]).optional(),
  standsAlone: z.boolean().default(true),
});
type Case = z.infer<typeof caseSchema>;

export const steeringCasesSchema = z.strictObject({
  categories: described,
  skills: described,
  cases: z.array(caseSchema).min(1),
});

/** Each tally names the prompts that went wrong, of those that could have. */
export interface SteeringReport {
  cases: number;
  /** Those without a usable answer in time are in none of the other tallies. */
  unanswered: Tally;
  neededToolHidden: Tally;
  nothingHidden: Tally;
  skillMissed: Tally;
  wrongSkill: Tally;
  wrongRoute: Tally;
  noRoute: Tally;
  followUpSteered: Tally;
  costUsd: number;
}

export async function measureSteering(
  { cases, ...menu }: z.infer<typeof steeringCasesSchema>,
  access: JevAccess,
  settings: Settings,
  signal?: AbortSignal,
): Promise<SteeringReport> {
  const trials = await pLimit(CASES_AT_ONCE).map(cases, async (labels) => ({
    labels,
    ...(await consult(access, settings, labels.prompt, { ...menu, routes: ROUTE_DESCRIPTIONS }, signal)),
  }));
  const unanswered = trials.filter(({ request, reply }) => request && !reply);
  const answered = trials.filter((trial) => !unanswered.includes(trial));
  const tally = (
    counts: (labels: Case) => unknown,
    isWrong: (plan: Plan, labels: Case) => boolean,
  ): Tally => {
    const counted = answered.filter(({ labels }) => counts(labels));
    const wrong = counted.filter(({ plan, labels }) => isWrong(plan, labels));
    return { names: wrong.map(({ labels }) => labels.prompt), of: counted.length };
  };
  const standsAlone = (labels: Case): boolean => labels.standsAlone;
  const hasRoute = ({ route }: Case): boolean => route !== undefined;
  return {
    cases: cases.length,
    unanswered: { names: unanswered.map(({ labels }) => labels.prompt), of: cases.length },
    neededToolHidden: tally(
      ({ needs }) => needs.length,
      ({ hidden }, { needs }) => needs.some((name) => hidden.includes(name)),
    ),
    nothingHidden: tally(standsAlone, ({ hidden }) => hidden.length === 0),
    skillMissed: tally(
      ({ skills }) => skills.length,
      (plan, { skills }) => skills.some((name) => !plan.skills.includes(name)),
    ),
    wrongSkill: tally(standsAlone, (plan, { skills }) => plan.skills.some((name) => !skills.includes(name))),
    wrongRoute: tally(hasRoute, (plan, { route }) => plan.route !== null && plan.route !== route),
    noRoute: tally(hasRoute, ({ route }) => route === null),
    followUpSteered: tally(
      (labels) => !standsAlone(labels),
      ({ reason }) => reason === null,
    ),
    costUsd: trials.reduce((sum, { reply }) => sum + (reply?.costUsd ?? 0), 0),
  };
}
