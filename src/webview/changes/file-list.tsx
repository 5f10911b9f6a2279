import type { JSX } from "preact";
import { useEffect, useMemo, useReducer, useState } from "preact/hooks";
import { isHeld } from "../../model/states";
import { printable } from "../../model/text";
import { type Target, usePanel } from "../panel";
import { Plain } from "../plain";
import { canTick, isHunkTicked } from "../ticks";
import { type Block, blocksOf } from "./blocks";
import { Content } from "./content";
import { DiffRows } from "./diff-rows";
import { FileHeader } from "./file-header";
import { FoldedLines } from "./fold-rows";
import { isFolded } from "./folds";
import { HunkHeader } from "./hunk-header";
import type { Listing } from "./listing";
import { useFileShortcuts, useKeptPlace, useTarget } from "./navigation";
import { ImagePair, Remarks } from "./remarks";
import { useSeen } from "./seen";
import { type Frame, useVirtualBlocks } from "./virtual-blocks";

interface Props {
  listing: Listing;
  frame: Frame;
  sideBySide: boolean;
  target: Target | undefined;
  setTarget(target: Target | undefined): void;
}

/** Every file's diff in one list, of which only the blocks near the view exist. */
export function FileList({ listing, frame, sideBySide, target, setTarget }: Props): JSX.Element {
  const panel = usePanel();
  const { host, review, notes, marks } = panel;
  const [reads, countRead] = useReducer<number, void>((reads) => reads + 1, 0);
  const [content] = useState(() => new Content(host, review.id, countRead));
  const blocks = useMemo(() => {
    // Not `flatMap`, which is several times slower on thousands of files.
    const all: Block[] = [];
    for (const file of listing.files) {
      const { path, version } = file.change;
      const isInFull = listing.openFold || file.reading?.isFolded || notes.inFull.get(path) === version;
      const layout = {
        folded: isFolded(panel, file),
        sideBySide,
        reading: isInFull ? undefined : file.reading,
      };
      for (const block of blocksOf(file, content.of(file.change), layout)) all.push(block);
    }
    return all;
  }, [listing.files, notes.folds, notes.inFull, marks.viewed, sideBySide, reads]);
  const virtual = useVirtualBlocks(blocks, frame);
  const list = { listing, blocks, content, virtual, frame, target, setTarget };
  useKeptPlace(list);
  useTarget(list);
  useFileShortcuts(list);
  useSeen(list);

  useEffect(() => {
    const filesWith = (type: Block["type"]): Block["file"][] =>
      virtual.mounted.filter(({ block }) => block.type === type).map(({ block }) => block.file);
    content.readDiffs(filesWith("unread"));
    for (const file of filesWith("images")) content.readImages(file);
  });

  function draw(block: Block): JSX.Element {
    const { file } = block;
    const loaded = content.of(file.change);
    switch (block.type) {
      case "header":
        return <FileHeader file={file} whole={listing.wholeOf(file)} folded={block.folded} />;
      case "remarks":
        return <Remarks {...block} failure={loaded.failure} onRetry={(): void => content.retry(file)} />;
      case "images":
        return <ImagePair path={file.change.path} images={loaded.images} />;
      case "unread":
        return <div style={{ height: `${block.height}px` }} aria-busy={!loaded.failure} />;
      case "hunk":
        return (
          <HunkHeader
            {...block}
            onReveal={(lines): void => content.revealContext(file, block.index, lines)}
          />
        );
      case "folded":
        return <FoldedLines {...block} listing={listing} />;
      case "rows": {
        const { hunkIndex } = block;
        const isTickable =
          file.shows === "whole" && hunkIndex !== undefined && isHeld(review.state) && canTick(file);
        return (
          <div
            class={isTickable && !isHunkTicked(marks.unticked, file, hunkIndex) ? "rows left-out" : "rows"}
          >
            <DiffRows {...block} />
          </div>
        );
      }
    }
  }

  if (blocks.length === 0) {
    return (
      <p class="nothing" role="status">
        <Plain text={listing.whyEmpty} />
      </p>
    );
  }
  return (
    <div class="files" style={{ height: `${virtual.height}px` }}>
      <h2 class="unseen">Changes</h2>
      {[...Map.groupBy(virtual.mounted, ({ block }) => block.file.change.path)].map(([path, mounted]) => {
        const start = mounted[0]?.item.start ?? 0;
        const end = mounted.at(-1)?.item.end ?? 0;
        return (
          <section
            key={path}
            class="file"
            aria-label={printable(path)}
            style={{ top: `${start - frame.listTop}px`, height: `${end - start}px` }}
          >
            {mounted.map(({ block, item }) => (
              <div
                key={item.key}
                ref={virtual.measure}
                data-index={item.index}
                class={block.type === "header" ? "sticky" : "placed"}
                style={block.type === "header" ? undefined : { top: `${item.start - start}px` }}
              >
                {draw(block)}
              </div>
            ))}
          </section>
        );
      })}
    </div>
  );
}
