import type { JSX } from "preact";
import { HIDDEN_ARE_READABLE } from "../../model/text";
import { GitSummary } from "../git-work";
import { usePanel } from "../panel";
import { ChangedFiles } from "./changed-files";
import { Checks } from "./checks";
import { Experiments } from "./experiments";
import { Notes } from "./findings";
import { Ignored } from "./ignored";
import { blindSpotOf } from "./route-words";
import { Section } from "./section";
import { JevVerdict } from "./verdict";
import { YourReview } from "./your-review";

/** In full, what the overview has a line for or leaves out. */
export function Details(): JSX.Element {
  const { review, files } = usePanel();
  return (
    <div class="overview columns">
      <div>
        <YourReview />
        <ChangedFiles />
        <Ignored />
        <Notes />
        <GitSummary />
      </div>
      <div>
        <Experiments />
        <Checks />
        {files.length > 0 && <JevVerdict />}
        <Section title="Not held">
          <p class="muted">
            {blindSpotOf(review.route)}
            {review.hiddenAreReadable && ` ${HIDDEN_ARE_READABLE}.`}
          </p>
        </Section>
      </div>
    </div>
  );
}
