import type { JSX } from "preact";
import { Button, Icon } from "./controls";
import type { View } from "./memory";
import { usePanel } from "./panel";

export function NewRevision({ was, onAcknowledge }: { was: number; onAcknowledge: () => void }): JSX.Element {
  const { review, marks, notes, show } = usePanel();
  const isRound = notes.view.kind === "round";

  function open(view: View): void {
    if (view.kind !== "all" || notes.view.kind !== "all") show(view);
    onAcknowledge();
  }

  return (
    <div class="banner warn" role="alert">
      <Icon name="sync" tone="warn" />
      <p>
        <strong>The changes are not the ones you were reading.</strong> Revision {review.revision} has
        replaced revision {was}. Look at it before you decide.
      </p>
      <div class="buttons">
        {marks.news.size > 0 && !isRound && (
          <Button onClick={(): void => open({ kind: "news" })}>Show What Changed</Button>
        )}
        <Button look="primary" onClick={(): void => open(isRound ? notes.view : { kind: "all" })}>
          Review Revision {review.revision}
        </Button>
      </div>
    </div>
  );
}
