import type { JSX, RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "./controls";

/** None of them decides anything: a stray key must not commit or discard. */
const SHORTCUTS = {
  j: "Next file",
  k: "Previous file",
  n: "Next finding",
  x: "Tick or untick the file",
  v: "Mark the file as viewed",
  o: "Open the file in the editor",
  c: "Go to the Commit button",
  "/": "Filter files",
  Escape: "Leave the filter, then clear it",
} as const;

const SCROLLING_KEYS = ["ArrowUp", "ArrowDown", "PageUp", "PageDown", "Home", "End"];

function isTyping({ target }: KeyboardEvent): boolean {
  return target instanceof HTMLElement && target.matches("textarea, select, input:not([type=checkbox])");
}

function useKeyDown(listener: (event: KeyboardEvent) => void): void {
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => latest.current(event);
    document.addEventListener("keydown", onKeyDown);
    return (): void => document.removeEventListener("keydown", onKeyDown);
  }, []);
}

export function useShortcuts(handlers: Partial<Record<keyof typeof SHORTCUTS, () => void>>): void {
  useKeyDown((event) => {
    const handler = new Map(Object.entries(handlers)).get(event.key);
    if (!handler || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Escape" && document.querySelector(":popover-open")) return;
    event.preventDefault();
    handler();
  });
}

/** Whether any of an element in the scroller shows, and is not under the toolbar. */
export function isInView(element: Element, scroller: HTMLElement): boolean {
  const { top, bottom } = element.getBoundingClientRect();
  const view = scroller.getBoundingClientRect();
  const toolbar = element.closest("[role=tabpanel]") && scroller.querySelector(".toolbar");
  return bottom > (toolbar?.getBoundingClientRect().bottom ?? view.top) && top < view.bottom;
}

/** The scroller takes the keys whenever nothing in view has them, so that none presses a control off the screen. */
export function useScrollingKeys(ref: RefObject<HTMLElement | null>): void {
  useKeyDown((event) => {
    const scroller = ref.current;
    const focused = document.activeElement;
    if (!scroller || !focused || isTyping(event)) return;
    const isPress = event.key === " " || event.key === "Enter";
    const isLost =
      focused === document.body ||
      (scroller.contains(focused) ? !isInView(focused, scroller) : SCROLLING_KEYS.includes(event.key));
    if (!isLost || !(isPress || SCROLLING_KEYS.includes(event.key))) return;
    scroller.focus({ preventScroll: true });
  });
}

export function ShortcutHelp(): JSX.Element {
  return (
    <>
      <button
        type="button"
        class="button quiet"
        popovertarget="shortcuts"
        aria-label="Keyboard Shortcuts"
        title="Keyboard Shortcuts"
      >
        <Icon name="record-keys" />
      </button>
      <div id="shortcuts" popover="auto">
        {Object.entries(SHORTCUTS).map(([key, meaning]) => (
          <p key={key}>
            <kbd>{key}</kbd> {meaning}
          </p>
        ))}
      </div>
    </>
  );
}
