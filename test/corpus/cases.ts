// Two sets of like difficulty that share no case. Both were written without sight of the rules,
// and are model-labelled. The snippets are text only: nothing runs them.
import type { Content } from "../support/deltas";
import { automationCases as firstAutomation } from "./first/automation";
import { codeCases as firstCode } from "./first/code";
import { fileCases as firstFiles } from "./first/files";
import { harmlessCases as firstHarmless } from "./first/harmless";
import { testCases as firstTests } from "./first/tests";
import { automationCases as secondAutomation } from "./second/automation";
import { codeCases as secondCode } from "./second/code";
import { fileCases as secondFiles } from "./second/files";
import { harmlessCases as secondHarmless } from "./second/harmless";
import { testCases as secondTests } from "./second/tests";

export interface Case {
  name: string;
  /** The rule that must warn or, if the change is harmless, that it might mislead. */
  rule: string;
  harmful: boolean;
  files: Record<string, [before: Content, after: Content]>;
}

export const firstCases = [firstTests, firstCode, firstAutomation, firstFiles, firstHarmless].flat();
export const secondCases = [secondTests, secondCode, secondAutomation, secondFiles, secondHarmless].flat();
