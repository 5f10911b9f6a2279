import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { ReviewMessage } from "../model/panel-messages";
import { isHeld } from "../model/states";
import type { Actions } from "./actions";
import { DecisionBar } from "./decision-bar";
import { filesOf } from "./files";
import type { Host } from "./host";
import type { Memory, Notes } from "./memory";
import { NewRevision } from "./new-revision";
import { type Panel, PanelContext, type Target } from "./panel";
import { ReviewBody } from "./review-body";
import { lostHunkTicks } from "./ticks";

interface Props {
  shown: ReviewMessage;
  host: Host;
  memory: Memory;
  actions: Actions;
}

/** One transaction, through all its revisions. */
export function ReviewView({ shown, host, memory, actions }: Props): JSX.Element {
  const { review } = shown;
  const { id, digest, revision } = review;
  const files = useMemo(() => filesOf(review, review.changes), [review]);
  const [notes, setNotes] = useState(() => memory.notesOn(id));
  const [target, setTarget] = useState<Target>();

  function note(change: Partial<Notes>): void {
    memory.keepNotes({ ...memory.notesOn(id), ...change });
    setNotes(memory.notesOn(id));
  }

  // Set while rendering: an effect would leave a moment in which a second revision could pass for the first.
  const seen = useRef(notes.seen);
  if (files.length > 0) seen.current ??= { revision, digest };
  // The reviewer's own edit is no surprise, unless it has ticked hunks that they had left out.
  const isOwnEdit = seen.current !== undefined && seen.current.revision >= (shown.ownEditsAfter ?? revision);
  if (
    isOwnEdit &&
    seen.current?.digest !== digest &&
    !files.some((file) => lostHunkTicks(notes.unticked, file))
  )
    seen.current = { revision, digest };
  const replaced = isHeld(review.state) && seen.current?.digest !== digest ? seen.current : undefined;

  function acknowledge(): void {
    seen.current = { revision, digest };
    note({ seen: seen.current });
    host.post({ type: "looked", id, digest, revision });
  }

  useEffect(() => {
    if (!replaced && files.length > 0 && isHeld(review.state)) acknowledge();
  }, [digest, revision]);

  const panel: Panel = {
    ...shown,
    host,
    actions,
    files,
    notes,
    note,
    act: (action) => actions.start({ ...action, id, digest }),
    reveal(wanted): void {
      note({ tab: "changes", filter: "", sinceLastLook: false });
      setTarget(wanted);
    },
  };

  return (
    <PanelContext.Provider value={panel}>
      <header class="top">
        <DecisionBar locked={replaced !== undefined} />
        {replaced && <NewRevision was={replaced.revision} onAcknowledge={acknowledge} />}
      </header>
      <ReviewBody memory={memory} target={target} setTarget={setTarget} />
    </PanelContext.Provider>
  );
}
