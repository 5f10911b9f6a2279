import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { isHeld } from "../../model/states";
import { Button, Checkbox } from "../controls";
import { ShortcutHelp } from "../keys";
import { ActionButton, usePanel } from "../panel";
import { canTick, tickOfAll } from "../ticks";
import { isFolded, withFolds } from "./folds";
import type { Listing } from "./listing";
import { ViewPicker } from "./view-picker";

interface Props {
  listing: Listing;
  /** Undefined when there is no room for two columns. */
  sideBySide: boolean | undefined;
  setSideBySide(sideBySide: boolean): void;
}

export function ChangesToolbar({ listing, sideBySide, setSideBySide }: Props): JSX.Element | null {
  const panel = usePanel();
  const { review, files, ignored, marks, notes, note } = panel;
  // Each walks every file, and the toolbar is drawn again for any change in the panel.
  const wholes = useMemo(
    () => listing.covered.map(listing.wholeOf).filter((whole) => whole !== undefined),
    [listing.covered, files],
  );
  const tick = useMemo(() => tickOfAll(marks.unticked, wholes), [marks.unticked, wholes]);
  if (files.length + ignored.length === 0 && listing.view.kind === "all") return null;
  const allFolded = listing.files.every((file) => isFolded(panel, file));
  return (
    <div class="changes-tools">
      <ViewPicker listing={listing} />
      <input
        id="filter"
        type="search"
        aria-label="Filter files"
        placeholder="Filter files"
        spellcheck={false}
        value={notes.filter}
        onInput={({ currentTarget }): void => note({ filter: currentTarget.value })}
        onKeyDown={(event): void => {
          if (event.key !== "Escape" && event.key !== "Enter") return;
          // The browser would clear the filter, before the keys could be used on what it found.
          event.preventDefault();
          event.currentTarget.closest("main")?.focus({ preventScroll: true });
        }}
      />
      {isHeld(review.state) && wholes.length > 0 && (
        <Checkbox
          label="All listed files"
          value={tick}
          onChange={(ticked): void => marks.tickFiles(wholes.filter(canTick), ticked)}
        >
          All
        </Checkbox>
      )}
      {isHeld(review.state) && wholes.length > 0 && (
        <span class="muted viewed-count">
          {marks.viewed.size.toLocaleString("en-US")} of {files.length.toLocaleString("en-US")} viewed
        </span>
      )}
      <div class="icons">
        {sideBySide !== undefined && (
          <Button
            look="quiet"
            icon="split-horizontal"
            label="Side by Side"
            pressed={sideBySide}
            onClick={(): void => setSideBySide(!sideBySide)}
          />
        )}
        <Button
          look="quiet"
          icon={allFolded ? "expand-all" : "collapse-all"}
          label={allFolded ? "Unfold All" : "Fold All"}
          onClick={(): void => note(withFolds(notes, listing.files, !allFolded))}
        />
        <ActionButton
          look="quiet"
          icon="diff-multiple"
          label="Open All in the Editor"
          action={{ type: "open-all" }}
        />
        <ShortcutHelp />
      </div>
    </div>
  );
}
