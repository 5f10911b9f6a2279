import type { JSX } from "preact";
import { listSome } from "../model/text";
import { Button, Icon } from "./controls";
import { usePanel } from "./panel";
import { Plain } from "./plain";
import { lostHunkTicks } from "./ticks";

export function NewRevision({ was, onAcknowledge }: { was: number; onAcknowledge: () => void }): JSX.Element {
  const { review, lastLook, files, notes, note } = usePanel();
  const reset = files.filter((file) => lostHunkTicks(notes.unticked, file)).map(({ change }) => change.path);

  function show(sinceLastLook: boolean): void {
    note(sinceLastLook ? { sinceLastLook, tab: "changes", filter: "" } : { sinceLastLook });
    onAcknowledge();
  }

  return (
    <div class="banner warn" role="alert">
      <Icon name="sync" tone="warn" />
      <p>
        <strong>The changes are not the ones you were reading.</strong> Revision {review.revision} has
        replaced revision {was}. Look at it before you decide.
        {reset.length > 0 && <Plain text={` Every hunk is ticked again in ${listSome(reset)}.`} />}
      </p>
      <div class="buttons">
        {lastLook && <Button onClick={(): void => show(true)}>Show What Changed</Button>}
        <Button look="primary" onClick={(): void => show(false)}>
          Review Revision {review.revision}
        </Button>
      </div>
    </div>
  );
}
