import type { JSX } from "preact";
import { usePanel } from "../panel";
import { CheckSummary } from "./checks";
import { ClosingMessage } from "./closing-message";
import { ExperimentSummary } from "./experiments";
import { Findings } from "./findings";
import { LeftOut } from "./left-out";
import { MissingEvidence } from "./missing-evidence";
import { NextStep } from "./next-step";
import { Request } from "./request";
import { VerdictSummary } from "./verdict";
import { AnswerSummary } from "./your-review";

/** What was asked, what needs attention and what to do. Each part takes a few lines at most, so that the diff shows too. */
export function Overview(): JSX.Element {
  const { files } = usePanel();
  return (
    <div class="overview">
      <Request />
      <section class="attention" aria-label="Attention">
        <Findings />
        <ExperimentSummary />
        <CheckSummary />
        {files.length > 0 && <VerdictSummary />}
        <ClosingMessage />
        <AnswerSummary />
        <LeftOut />
        <MissingEvidence />
      </section>
      <NextStep />
    </div>
  );
}
