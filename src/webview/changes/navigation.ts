import { useLayoutEffect, useRef } from "preact/hooks";
import type { Finding } from "../../model/finding";
import { isHeld } from "../../model/states";
import { isSameRemark, type ReviewFile } from "../files";
import { isInView, useShortcuts } from "../keys";
import { type Target, usePanel } from "../panel";
import { canTick, tickOf } from "../ticks";
import { type Block, holds } from "./blocks";
import type { Content } from "./content";
import { setViewed, withFolds } from "./folds";
import type { Listing } from "./listing";
import type { Frame, VirtualBlocks } from "./virtual-blocks";

export interface List {
  listing: Listing;
  blocks: readonly Block[];
  content: Content;
  virtual: VirtualBlocks;
  frame: Frame;
  target: Target | undefined;
  setTarget(target: Target | undefined): void;
}

function isUnread({ blocks, content }: List, path: string): boolean {
  return blocks.some(
    ({ type, file }) => type === "unread" && file.change.path === path && !content.of(file.change).failure,
  );
}

/** Saves the place whenever scrolling ends, and returns to it after a reload or a look at the ledger. */
export function useKeptPlace(list: List): void {
  const { notes, note } = usePanel();
  const toRestore = useRef(list.target ? undefined : notes.place);
  useLayoutEffect(() => {
    const place = toRestore.current;
    if (place && list.blocks.length > 0) {
      list.virtual.scrollTo(place);
      if (!isUnread(list, place.path)) toRestore.current = undefined;
    }
  });

  const latest = useRef(list);
  latest.current = list;
  useLayoutEffect(() => {
    const save = (): void => note({ place: toRestore.current ?? latest.current.virtual.place() });
    list.frame.scroller.addEventListener("scrollend", save);
    return (): void => list.frame.scroller.removeEventListener("scrollend", save);
  }, []);
}

/** Takes one step a render towards the target: unfold its file, have it read, mount its block, focus it. */
export function useTarget(list: List): void {
  const { notes, note } = usePanel();
  useLayoutEffect(() => {
    const { target, blocks, virtual, frame } = list;
    if (!target) return;
    const { path } = target;
    const own = blocks.filter(({ file }) => file.change.path === path);
    const [header] = own;
    if (header?.type !== "header") return list.setTarget(undefined);
    const { file } = header;
    const remark = file.remarks.find((each) => isSameRemark(each, target.remark));
    if ((remark || target.unfolds) && header.folded) return note(withFolds(notes, [file], false));
    const isWaiting = remark !== undefined && isUnread(list, path);
    const block = (remark && own.find((part) => holds(part, remark, file))) ?? header;
    const index = blocks.indexOf(block);
    const selector = remark && block !== header ? `[data-remark="${file.remarks.indexOf(remark)}"]` : ".fold";
    const element = frame.scroller.querySelector<HTMLElement>(`[data-index="${index}"] ${selector}`);
    if (!element || block === header) virtual.scrollTo({ path, part: block.name, offset: 0 });
    if (!element || isWaiting) return;
    if (block !== header) element.scrollIntoView({ block: "center" });
    element.focus({ preventScroll: true });
    list.setTarget(undefined);
  });
}

export function useFileShortcuts({ listing, blocks, virtual, frame, target, setTarget }: List): void {
  const panel = usePanel();
  const { review, marks, note, act } = panel;
  const { files } = listing;
  const lastFinding = useRef<Finding>(undefined);

  /** The file that focus is on its way to, or has while its name shows, or else the top one whose name shows. */
  function currentIndex(): number {
    const focused = document.activeElement?.closest(".file");
    const inView = [...frame.scroller.querySelectorAll(".file .name")]
      .filter((name) => isInView(name, frame.scroller))
      .map((name) => name.closest(".file"));
    const current = inView.find((file) => file === focused) ?? (virtual.place() && inView[0]);
    const index = current?.firstElementChild?.getAttribute("data-index");
    const path = target?.path ?? (index ? blocks[Number(index)]?.file.change.path : undefined);
    return files.findIndex(({ change }) => change.path === path);
  }

  /** From the file in view onwards, going round. */
  function nextFinding(): void {
    const from = Math.max(0, currentIndex());
    const all = [...files.slice(from), ...files.slice(0, from)].flatMap(({ change, findings }) =>
      findings.map((finding) => ({ path: change.path, remark: finding })),
    );
    const done =
      files[from]?.findings.findIndex((finding) => isSameRemark(finding, lastFinding.current)) ?? -1;
    const next = all[(done + 1) % all.length];
    lastFinding.current = next?.remark;
    setTarget(next);
  }

  function step(by: number): void {
    const file = files[Math.max(0, currentIndex() + by)];
    if (file) setTarget({ path: file.change.path });
  }

  function onCurrent(use: (whole: ReviewFile, file: ReviewFile) => void): () => void {
    return () => {
      const file = files[currentIndex()];
      const whole = file && listing.wholeOf(file);
      if (whole) use(whole, file);
    };
  }

  useShortcuts({
    j: () => step(1),
    k: () => step(-1),
    n: nextFinding,
    x: onCurrent((whole) => {
      if (isHeld(review.state) && canTick(whole))
        marks.tickFiles([whole], tickOf(marks.unticked, whole) !== true);
    }),
    v: onCurrent(({ change }, file) => {
      if (isHeld(review.state)) setViewed(panel, file, !marks.viewed.has(change.path));
    }),
    o: onCurrent(({ change }) => act({ type: "open-file", path: change.path })),
    "/": () => document.getElementById("filter")?.focus(),
    Escape: () => note({ filter: "" }),
  });
}
