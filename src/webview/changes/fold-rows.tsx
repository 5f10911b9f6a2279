import type { JSX } from "preact";
import type { Fold } from "../../model/reading";
import { isHeld } from "../../model/states";
import { count } from "../../model/text";
import { Button, Icon, ShortList } from "../controls";
import { usePanel } from "../panel";
import { Plain } from "../plain";
import type { Block } from "./blocks";
import type { Listing } from "./listing";

const ICONS: Record<Fold["kind"], string> = {
  replacement: "replace-all",
  formatting: "whitespace",
  move: "move",
  generated: "gear",
  lock: "package",
};

function FoldRow({ fold, listing }: { fold: Fold; listing: Listing }): JSX.Element {
  const isOpen = fold === listing.openFold;
  const isPast = listing.view.kind === "turn" || listing.view.kind === "commit";
  const { review, marks, note } = usePanel();
  const { kind, title, details, paths } = fold;
  const among = (marked: { has(path: string): boolean }): number =>
    isHeld(review.state) && !isPast ? paths.filter((path) => marked.has(path)).length : 0;
  const [unticked, news] = [among(marks.unticked), among(marks.news)];
  return (
    <>
      <button
        type="button"
        class="fold"
        data-fold={listing.folds.indexOf(fold)}
        aria-expanded={isOpen}
        onClick={(): void => note({ openFold: isOpen ? undefined : title })}
      >
        <Icon name={isOpen ? "chevron-down" : "chevron-right"} />
        <Icon name={ICONS[kind]} tone="muted" />
        <span class="title">
          <Plain text={title} />
        </span>
        {unticked > 0 && <span class="tag">unticked in {count(unticked, "file")}</span>}
        {news > 0 && <span class="tag note">{news} new</span>}
      </button>
      {isOpen && details.length > 0 && (
        <ShortList items={details} first={12} class="fold-details mono">
          {(detail): JSX.Element => <Plain text={detail} />}
        </ShortList>
      )}
    </>
  );
}

/** A row for each mechanical change. While one is open, the list below has its files. */
export function FoldRows({ listing }: { listing: Listing }): JSX.Element | null {
  const { folds, openFold } = listing;
  const { note } = usePanel();
  if (folds.length === 0) return null;
  return (
    <section class="folds" aria-label="Mechanical changes">
      <ShortList items={openFold ? [openFold] : folds} first={3} class="">
        {(fold): JSX.Element => <FoldRow fold={fold} listing={listing} />}
      </ShortList>
      {openFold && (
        <Button look="link" onClick={(): void => note({ openFold: undefined })}>
          Back to the other changes
        </Button>
      )}
    </section>
  );
}

/** Stands for folded lines among those of a file that have to be read. */
export function FoldedLines({
  file,
  lines,
  folds,
  listing,
}: Extract<Block, { type: "folded" }> & { listing: Listing }): JSX.Element {
  const { path, version } = file.change;
  const { notes, note } = usePanel();
  const titles = folds.flatMap((index) => listing.reading?.folds[index]?.title ?? []);
  return (
    <div class="hunk-header">
      <Button
        look="quiet"
        icon="unfold"
        hint="Show every changed line of this file"
        onClick={(): void => note({ inFull: new Map(notes.inFull).set(path, version) })}
      >
        {count(lines, "folded line")}
      </Button>
      <span class="titles">
        <Plain text={titles.join("; ")} />
      </span>
    </div>
  );
}
