import * as z from "zod";
import { printable } from "./text";

export const experimentNameSchema = z.enum([
  "proposal",
  "base",
  "old-tests-on-new-code",
  "new-tests-on-old-code",
  "hunks-taken-back",
]);
export type ExperimentName = z.infer<typeof experimentNameSchema>;

export const EXPERIMENT_TITLES: Record<ExperimentName, string> = {
  proposal: "The tests with the change",
  base: "The tests without the change",
  "old-tests-on-new-code": "The old tests on the new code",
  "new-tests-on-old-code": "The new tests on the old code",
  "hunks-taken-back": "The tests with one hunk taken back at a time",
};

/** What came of running the project's test command on some mix of the old files and the new. */
export const experimentSchema = z.object({
  name: experimentNameSchema,
  /** Of the tests. `not-run`: the command could not start, or did not end in time. */
  outcome: z.enum(["passed", "failed", "flaky", "not-run"]),
  /** What that says of the change. A failure can be good news, as when a new test fails on the old code. */
  bearing: z.enum(["for", "against", "neither", "missing"]),
  /** One plain sentence. */
  summary: z.string(),
  /** The end of what the command printed. */
  output: z.string().optional(),
});
export type Experiment = z.infer<typeof experimentSchema>;

/** The experiments of one transaction, as a front end shows them. */
export const experimentsSchema = z.object({
  results: z.array(experimentSchema),
  /** They are about what is ticked, with the workspace and the test command as they are now. */
  isCurrent: z.boolean(),
  /** What is being run at this moment, in words. */
  running: z.string().optional(),
});
export type Experiments = z.infer<typeof experimentsSchema>;

/** Commands that the user has yet to accept or decline. */
export const checkOfferSchema = z.object({
  from: z.enum(["policy", "project"]),
  test: z.string().optional(),
  required: z.array(z.string()),
});
export type CheckOffer = z.infer<typeof checkOfferSchema>;

export function describeOffer({ from, test, required }: CheckOffer): string {
  const quoted = (command: string): string => `\`${printable(command)}\``;
  if (from === "project") return `This project's tests seem to run with ${quoted(test ?? "")}.`;
  const parts = [
    test && `${quoted(test)} as the test command`,
    required.length > 0 && `that ${required.map(quoted).join(" and ")} must pass`,
  ];
  return `The project's policy suggests ${parts.filter(Boolean).join(", and ")}.`;
}

/** How long hunks are taken back for, unless the user says otherwise. */
export const HUNK_SECONDS = 120;
