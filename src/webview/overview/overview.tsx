import type { JSX } from "preact";
import { reachFor } from "../../model/review";
import { isHeld } from "../../model/states";
import { GitSummary } from "../git-work";
import { usePanel } from "../panel";
import { Changed } from "./changed";
import { Checks } from "./checks";
import { Findings } from "./findings";
import { NextStep } from "./next-step";
import { Request } from "./request";
import { Unknowns } from "./unknowns";
import { JevVerdict } from "./verdict";
import { YourReview } from "./your-review";

/** The first screen: what was asked, what is worrying, what changed and what is unknown. */
export function Overview(): JSX.Element {
  const { review, files } = usePanel();
  return (
    <div class="overview">
      <NextStep />
      <Request />
      <div class="columns">
        <div>
          <YourReview />
          <Findings />
          <Changed />
          <GitSummary />
        </div>
        <div>
          {files.length > 0 && <JevVerdict />}
          <Checks />
          <Unknowns />
        </div>
      </div>
      {isHeld(review.state) && files.length > 0 && reachFor(review) === "files" && (
        <p class="muted">Commit writes the ticked changes to your files. It makes no git commit.</p>
      )}
    </div>
  );
}
