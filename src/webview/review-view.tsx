import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { hasHistory } from "../model/git-work";
import type { ReviewMessage } from "../model/panel-messages";
import { isHeld } from "../model/states";
import type { Actions } from "./actions";
import { filesOf, inReadingOrder } from "./files";
import type { Host } from "./host";
import { useMarks } from "./marks";
import type { Memory, Notes, View } from "./memory";
import { NewRevision } from "./new-revision";
import { type Panel, PanelContext, type Target } from "./panel";
import { ReviewBody } from "./review-body";
import { canTick } from "./ticks";

const GOES_BY_TICKS = new Set(["commit", "try", "request-changes"]);

interface Props {
  shown: ReviewMessage;
  host: Host;
  memory: Memory;
  actions: Actions;
}

/** One transaction, through all its revisions. */
export function ReviewView({ shown, host, memory, actions }: Props): JSX.Element {
  const { review, reading } = shown;
  const { id, digest, revision } = review;
  const files = useMemo(
    () => inReadingOrder(reading, filesOf(review, review.changes, "whole")),
    [review, reading],
  );
  const ignored = useMemo(() => {
    const canInclude = isHeld(review.state) || review.state === "empty";
    return filesOf(review, canInclude ? review.ignored : [], "ignored");
  }, [review]);
  const marks = useMarks(host, review, actions.fail);
  const hasWork = files.length > 0 || hasHistory(review.git);
  const isOpen = isHeld(review.state) && hasWork;
  const [notes, setNotes] = useState(() => memory.notesOn(id));
  const [target, setTarget] = useState<Target>();

  function note(change: Partial<Notes>): void {
    memory.keepNotes({ ...memory.notesOn(id), ...change });
    setNotes(memory.notesOn(id));
  }

  function show(view: View): void {
    note({ view, starts: new Map(), tab: "changes", filter: "", openFold: undefined });
  }

  // Set while rendering: an effect would leave a moment in which a second revision could pass for the first.
  const known = useRef(notes.acknowledged);
  // The reviewer's own edit is no surprise.
  const isOwnEdit = (known.current?.revision ?? 0) >= (shown.ownEditsAfter ?? revision);
  if (hasWork && (!known.current || isOwnEdit)) known.current = { revision, digest };
  const replaced = isHeld(review.state) && known.current?.digest !== digest ? known.current : undefined;

  function acknowledge(): void {
    known.current = { revision, digest };
    note({ acknowledged: known.current });
  }

  useEffect(() => {
    if (isOpen && !replaced) acknowledge();
  }, [digest, revision, isOpen]);

  // The first look fixes what counts as new from then on.
  useEffect(() => {
    if (isOpen) marks.setSeen([]);
  }, [isOpen]);

  // The agent's answer to a request for changes opens, once, on what it changed.
  const { lastRound } = review.marks;
  const isAnswered =
    lastRound && lastRound.revision < revision && lastRound.digest !== digest && !review.awaitsAgent;
  useLayoutEffect(() => {
    if (!isAnswered || notes.openedRound === lastRound.digest) return;
    show({ kind: "round" });
    note({ openedRound: lastRound.digest });
  }, [isAnswered, lastRound?.digest]);

  const panel: Panel = {
    ...shown,
    host,
    actions,
    files,
    ignored,
    marks,
    isAcknowledged: !replaced,
    notes,
    note,
    show,
    act(action): void {
      // A denied file shows as unticked. Only now is that stored, so that mending the policy would have freed it.
      if (GOES_BY_TICKS.has(action.type))
        marks.tickFiles(
          files.filter((file) => !canTick(file)),
          false,
        );
      actions.start({ ...action, id, digest });
    },
    reveal(wanted): void {
      show({ kind: "all" });
      const isFolded = files.some((file) => file.change.path === wanted.path && file.reading?.isFolded);
      if (isFolded) note({ openFold: reading.folds.find(({ paths }) => paths.includes(wanted.path))?.title });
      setTarget(wanted);
    },
  };

  return (
    <PanelContext.Provider value={panel}>
      {replaced && <NewRevision was={replaced.revision} onAcknowledge={acknowledge} />}
      <ReviewBody memory={memory} target={target} setTarget={setTarget} />
    </PanelContext.Provider>
  );
}
