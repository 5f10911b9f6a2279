import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "../controls";

/** None of them decides anything: a stray key must not commit or discard. */
const SHORTCUTS = {
  j: "Next file",
  k: "Previous file",
  n: "Next finding",
  x: "Tick or untick the file",
  v: "Mark the file as viewed",
  o: "Open the file in the editor",
  "/": "Filter files",
} as const;

type Shortcut = keyof typeof SHORTCUTS;

function isShortcut(key: string): key is Shortcut {
  return Object.hasOwn(SHORTCUTS, key);
}

export function useShortcuts(handlers: Record<Shortcut, () => void>): void {
  const latest = useRef(handlers);
  latest.current = handlers;
  useLayoutEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      const isTyping = event.target instanceof HTMLInputElement && event.target.type !== "checkbox";
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !isShortcut(event.key)) return;
      event.preventDefault();
      latest.current[event.key]();
    }
    document.addEventListener("keydown", onKeyDown);
    return (): void => document.removeEventListener("keydown", onKeyDown);
  }, []);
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
