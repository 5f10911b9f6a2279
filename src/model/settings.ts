import * as z from "zod";
import { commandRulesSchema, profileSchema } from "./policy";

export const commitReachSchema = z.enum(["files", "git", "push"]);
/** How far a commit from the editor goes. */
export type CommitReach = z.infer<typeof commitReachSchema>;

const probability = z.number().min(0).max(1);

/** Of a category, a skill or a route class. */
export const plainNameSchema = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}_.:-]{0,63}$/u, "must be one plain word");
const categorySchema = z.strictObject({ description: z.string().min(1), tools: z.array(z.string().min(1)) });
const modelSchema = z
  .string()
  .regex(/^\w\S*$/, "must be the name of a model")
  .optional();
const routeSchema = z.strictObject({
  description: z.string().min(1).optional(),
  claude: modelSchema,
  codex: modelSchema,
  gemini: modelSchema,
  copilot: modelSchema,
  opencode: modelSchema,
});

/** Kept for each workspace in the state folder, where no agent's edit can reach them. */
export const settingsSchema = z.object({
  "jev.mode": z
    .enum(["off", "advise", "enforce"])
    .default("off")
    .describe("off: nothing is sent. advise: a person decides. enforce: Jev may commit or turn back."),
  "jev.model": z.string().min(1).default("jev-1.14.0").describe("The model that the thresholds are for."),
  "jev.baseUrl": z
    .url({ protocol: /^https?$/ })
    .nullable()
    .default(null)
    .describe("Another endpoint that speaks TypeSafe's protocol."),
  "jev.decisionConfidence": probability.default(0.69).describe("The least confidence that counts."),
  "jev.concernConfidence": probability.default(0.69).describe("The least confidence that counts."),
  "jev.reviewAt": probability.default(0.3).describe("A yes this likely holds the change for a person."),
  "jev.denyAt": probability.default(0.8).describe("A yes this likely turns the change back."),
  "jev.deadlineSeconds": z.number().positive().max(600).default(30).describe("For a whole revision."),
  "jev.maxCalls": z.int().min(1).max(200).default(12).describe("The most requests for one revision."),
  "jev.shellCallsPerDay": z
    .int()
    .min(0)
    .default(200)
    .describe("The most doubtful shell commands put to Jev."),
  "jev.agentCallsPerDay": z
    .int()
    .min(0)
    .default(0)
    .describe("The most questions of agents' own. Above 0, they are offered the tool that asks Jev."),
  "jev.rules": z.array(z.string().min(1)).default([]).describe("Your own rules, in plain language."),
  "steer.tools": z.boolean().default(false).describe("Jev hides the tools that a prompt does not need."),
  "steer.skills": z.boolean().default(false).describe("Jev names the skills that fit a prompt."),
  "steer.model": z.boolean().default(false).describe("Jev picks a prompt's model from steer.routes."),
  "steer.dryRun": z.boolean().default(false).describe("Steering only records what it would have done."),
  "steer.alwaysAllow": z
    .array(z.string().min(1))
    .default(["reading", "editing", "shell", "anteroom"])
    .describe("The tools and categories that are never hidden."),
  "steer.categories": z
    .record(plainNameSchema, categorySchema)
    .default({})
    .describe('Your own, as {"NAME": {"description": TEXT, "tools": [TOOL]}}.'),
  "steer.hints": z
    .record(plainNameSchema, z.string())
    .default({})
    .describe('When to suggest a skill, as {"SKILL": TEXT}.'),
  "steer.routes": z
    .record(plainNameSchema, routeSchema)
    .default({})
    .describe('Models by class, as {"fast": {"AGENT": MODEL}, "reasoning": {"AGENT": MODEL}}.'),
  "rules.profile": profileSchema.default("balanced").describe("Sets the size thresholds."),
  "checks.required": z
    .array(z.string().min(1))
    .default([])
    .describe("Shell commands that must pass on a revision before it is auto-applied."),
  "checks.test": z
    .string()
    .regex(/\S/, "is empty")
    .nullable()
    .default(null)
    .describe("The shell command that runs the project's tests, for experiments."),
  "checks.timeoutSeconds": z
    .number()
    .positive()
    .max(86_400)
    .default(600)
    .describe("For one run of a check or of the tests."),
  "checks.answered": z
    .array(z.string())
    .default([])
    .describe("Suggested commands that you have accepted or declined."),
  "run.sandbox": z
    .boolean()
    .default(true)
    .describe("Keeps a guarded run from writing the real workspace. Turn it off for work that needs sudo."),
  "commands.allowed": commandRulesSchema.describe(
    "Commands that an agent may run without a question. * is any text.",
  ),
  "commands.forbidden": commandRulesSchema.describe(
    "Commands that are denied, whatever other words they have.",
  ),
  "git.holdPushes": z.boolean().default(true).describe("A guarded run's git pushes wait for your review."),
  "git.commitButton": commitReachSchema
    .default("files")
    .describe("What Commit does in the editor. git: it also commits to git. push: and sends held pushes."),
  "storage.keepDays": z.number().min(0).default(30).describe("How long finished transactions are kept."),
  "storage.maxMegabytes": z.number().min(0).default(4096).describe("Past this, the oldest go sooner."),
});
export type Settings = z.infer<typeof settingsSchema>;
export type SettingKey = keyof Settings;

/** Any other command that is tried on a change is a look at it, and no check. */
export function configuredChecks(settings: Settings): string[] {
  return [...new Set([...settings["checks.required"], settings["checks.test"] ?? []].flat())];
}

export const DEFAULT_SETTINGS: Settings = settingsSchema.parse({});
