import { type Profile, profileSchema } from "../../model/policy";
import type { RuleInput } from "./rule";

interface Thresholds {
  /** A change of this many files or lines is large. */
  largeFiles: number;
  largeLines: number;
  /** Losing this many files, or this many more lines than are added, is a mass deletion. */
  deletedFiles: number;
  deletedLines: number;
  /** So is cutting this many lines from one file, when little of it is left. */
  guttedLines: number;
}

const THRESHOLDS: Record<Profile, Thresholds> = {
  balanced: { largeFiles: 50, largeLines: 1500, deletedFiles: 10, deletedLines: 2000, guttedLines: 50 },
  strict: { largeFiles: 20, largeLines: 500, deletedFiles: 5, deletedLines: 500, guttedLines: 25 },
  paranoid: { largeFiles: 5, largeLines: 150, deletedFiles: 2, deletedLines: 100, guttedLines: 10 },
};

/** The stricter of the user's profile and the policy's. */
export function profileInForce({ profile, policy }: Pick<RuleInput, "profile" | "policy">): Profile {
  return profileSchema.options.findLast((name) => name === profile || name === policy.profile) ?? profile;
}

export function thresholdsOf(input: RuleInput): Thresholds {
  return THRESHOLDS[profileInForce(input)];
}
