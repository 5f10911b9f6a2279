import { useEffect, useRef } from "preact/hooks";
import type { Fold, FoldedRun } from "../../model/reading";
import { isHeld } from "../../model/states";
import type { ReviewFile } from "../files";
import { isInView } from "../keys";
import type { ReviewerMarks } from "../marks";
import { usePanel } from "../panel";
import type { Block } from "./blocks";
import type { Listing } from "./listing";
import type { List } from "./navigation";

/** A block has been on screen if two looks in a row, this far apart, find it there. */
const LOOK_EVERY_MS = 150;

/** Whether a file cannot be called seen without this block. A folded file never can. */
function isPartOfChange(block: Block): boolean {
  if (block.type === "header") return block.folded;
  return block.type === "rows" ? block.hunkIndex !== undefined : block.type !== "hunk";
}

function isNews({ shows, change }: ReviewFile, { news }: ReviewerMarks): boolean {
  return shows !== "past" && news.has(change.path);
}

function keyOf({ file: { change }, name }: Block): string {
  return `${change.path}\0${change.version}\0${name}`;
}

function isShowing(block: Block, { content }: List): boolean {
  if (block.type === "images") return content.of(block.file.change).images !== undefined;
  return isPartOfChange(block) && block.type !== "header" && block.type !== "unread";
}

/** Tells the store of each new file once all of its change has been on screen. */
export function useSeen(list: List): void {
  const panel = usePanel();
  const latest = useRef({ list, panel });
  latest.current = { list, panel };

  useEffect(() => {
    const shown = new Set<string>();
    let atLastLook = new Set<string>();
    let lastFolds: Fold[] = [];

    function look(): void {
      const { list, panel } = latest.current;
      const { marks, review, isAcknowledged } = panel;
      // Until a new revision is acknowledged, there may be nobody in front of the screen.
      const isWatched = !document.hidden && isAcknowledged && isHeld(review.state);
      const hasNews = isWatched && marks.news.size > 0;
      const inView = (hasNews ? blocksInView(list) : []).filter(
        (block) => isNews(block.file, marks) && isShowing(block, list),
      );
      const fresh = inView.filter((block) => atLastLook.has(keyOf(block)) && !shown.has(keyOf(block)));
      atLastLook = new Set(inView.map(keyOf));
      for (const block of fresh) shown.add(keyOf(block));

      const seen = [...new Set(fresh.map(({ file }) => file))].filter((file) =>
        list.blocks.every(
          (block) => block.file !== file || !isPartOfChange(block) || shown.has(keyOf(block)),
        ),
      );
      const folds = hasNews ? foldsInView(list) : [];
      const summedUp = filesIn(
        folds.filter((fold) => lastFolds.includes(fold)),
        list.listing,
      ).filter((file) => isNews(file, marks));
      lastFolds = folds;
      const paths = [...seen, ...summedUp].map(({ change }) => change.path);
      if (paths.length > 0) marks.setSeen(paths);
    }

    const timer = setInterval(look, LOOK_EVERY_MS);
    return (): void => clearInterval(timer);
  }, [panel.review.digest]);
}

function blocksInView({ blocks, frame }: List): Block[] {
  return [...frame.scroller.querySelectorAll<HTMLElement>(".file > [data-index]")]
    .filter((element) => isInView(element, frame.scroller))
    .flatMap((element) => blocks[Number(element.dataset.index)] ?? []);
}

/** A row of generated files names them, and says nothing of what is in them. */
function foldsInView({ listing, frame }: List): Fold[] {
  return [...frame.scroller.querySelectorAll<HTMLElement>("[data-fold]")]
    .filter((element) => isInView(element, frame.scroller))
    .flatMap((element) => listing.folds[Number(element.dataset.fold)] ?? [])
    .filter(({ kind }) => kind !== "generated");
}

/** The files of which these folds say all that there is to say. */
function filesIn(folds: readonly Fold[], listing: Listing): ReviewFile[] {
  if (folds.length === 0) return [];
  const isAmong = ({ fold }: FoldedRun): boolean => folds.some((each) => each === listing.folds[fold]);
  return listing.covered.filter(
    ({ reading }) => reading?.isFolded && [...reading.removed, ...reading.added].every(isAmong),
  );
}
