import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ChangesToolbar } from "./changes/changes-toolbar";
import { FileList } from "./changes/file-list";
import { FoldRows } from "./changes/fold-rows";
import { useListing } from "./changes/listing";
import { DecisionBar } from "./decision-bar";
import { Commits } from "./git-work";
import { useScrollingKeys } from "./keys";
import { Ledger } from "./ledger";
import type { Memory, Notes } from "./memory";
import { Details } from "./overview/details";
import { Overview } from "./overview/overview";
import { type Target, usePanel } from "./panel";
import { Turns } from "./turns";
import { useSize } from "./use-size";

const SIDE_BY_SIDE_MIN_WIDTH = 640;

function Tabs(): JSX.Element {
  const { review, notes, note } = usePanel();
  const tabs: [Notes["tab"], string, number?][] = [
    ["changes", "Changes", review.changes.length],
    ["details", "Details"],
    ["ledger", "Ledger", review.effects.length],
  ];
  const commits = review.git?.commits.length ?? 0;
  if (commits > 0 || notes.tab === "commits") tabs.splice(2, 0, ["commits", "Git Commits", commits]);
  // A lone turn that is still as it ended says nothing that the overview does not.
  const hasHistory = review.turns.length > 1 || review.turns.some(({ digest }) => digest !== review.digest);
  if (hasHistory || notes.tab === "turns") tabs.splice(2, 0, ["turns", "Turns", review.turns.length]);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
    const next = tabs.findIndex(([tab]) => tab === notes.tab) + (event.key === "ArrowLeft" ? -1 : 1);
    const [tab = notes.tab] = tabs.at(next % tabs.length) ?? [];
    note({ tab });
    document.getElementById(`tab-${tab}`)?.focus();
  }

  return (
    <div class="tabs" role="tablist" aria-label="Views" onKeyDown={onKeyDown}>
      {tabs.map(([tab, label, size]) => (
        <button
          key={tab}
          id={`tab-${tab}`}
          type="button"
          role="tab"
          aria-selected={notes.tab === tab}
          aria-controls="tab-panel"
          tabIndex={notes.tab === tab ? 0 : -1}
          onClick={(): void => note({ tab })}
        >
          {label} {size !== undefined && <span class="count">{size.toLocaleString("en-US")}</span>}
        </button>
      ))}
    </div>
  );
}

interface Props {
  memory: Memory;
  target: Target | undefined;
  setTarget(target: Target | undefined): void;
}

/** All that scrolls: the overview, then one of the tabs under the buttons and a toolbar, which stick. */
export function ReviewBody({ memory, target, setTarget }: Props): JSX.Element {
  const { notes, note } = usePanel();
  const scroller = useRef<HTMLElement>(null);
  const [overviewRef, overview] = useSize<HTMLDivElement>();
  const [toolbarRef, toolbar] = useSize<HTMLDivElement>();
  const [foldsRef, folds] = useSize<HTMLDivElement>();
  const [prefersSideBySide, setPrefersSideBySide] = useState(memory.sideBySide);
  const hasRoom = (toolbar?.width ?? 0) >= SIDE_BY_SIDE_MIN_WIDTH;
  const listing = useListing();
  const frame = overview &&
    toolbar &&
    folds &&
    scroller.current && {
      scroller: scroller.current,
      listTop: overview.height + toolbar.height + folds.height,
      covered: toolbar.height,
    };

  useLayoutEffect(() => scroller.current?.scrollTo({ top: notes.scrollTop }), []);

  useScrollingKeys(scroller);

  function setSideBySide(sideBySide: boolean): void {
    memory.keepSideBySide(sideBySide);
    setPrefersSideBySide(sideBySide);
  }

  return (
    <main
      class="scroller"
      ref={scroller}
      tabIndex={-1}
      style={{ "--covered": `${toolbar?.height ?? 0}px` }}
      onScrollEnd={({ currentTarget }): void => note({ scrollTop: currentTarget.scrollTop })}
    >
      <div ref={overviewRef}>
        <Overview />
      </div>
      <div class="controls" ref={toolbarRef}>
        <DecisionBar />
        <div class="toolbar">
          <Tabs />
          {notes.tab === "changes" && (
            <ChangesToolbar
              listing={listing}
              sideBySide={hasRoom ? prefersSideBySide : undefined}
              setSideBySide={setSideBySide}
            />
          )}
        </div>
      </div>
      <div id="tab-panel" role="tabpanel" aria-labelledby={`tab-${notes.tab}`}>
        <div ref={foldsRef}>{notes.tab === "changes" && <FoldRows listing={listing} />}</div>
        {notes.tab === "details" && <Details />}
        {notes.tab === "turns" && <Turns />}
        {notes.tab === "commits" && <Commits />}
        {notes.tab === "ledger" && <Ledger />}
        {notes.tab === "changes" && frame && (
          <FileList
            listing={listing}
            frame={frame}
            sideBySide={hasRoom && prefersSideBySide}
            target={target}
            setTarget={setTarget}
          />
        )}
      </div>
    </main>
  );
}
