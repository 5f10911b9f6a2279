import { createContext, type JSX } from "preact";
import { useContext } from "preact/hooks";
import { AnteroomError } from "../model/errors";
import type { PanelAction, ReviewMessage } from "../model/panel-messages";
import type { Actions } from "./actions";
import { Button, type ButtonProps } from "./controls";
import type { Remark, ReviewFile } from "./files";
import type { Host, Without } from "./host";
import type { ReviewerMarks } from "./marks";
import type { Notes, View } from "./memory";

/** An action on the revision that is on screen. */
type ReviewAction = Without<Extract<PanelAction, { digest: string }>, "id" | "digest">;

/** A file to bring into view, or one of its remarks. */
export interface Target {
  path: string;
  remark?: Remark;
  unfolds?: boolean;
}

/** What every part of the panel can know and do about the review on screen. */
export interface Panel extends ReviewMessage {
  host: Host;
  actions: Actions;
  files: readonly ReviewFile[];
  /** Changed files that git ignores, for as long as they can be included. */
  ignored: readonly ReviewFile[];
  marks: ReviewerMarks;
  /** False while the revision on screen is not the one that the reviewer was reading. */
  isAcknowledged: boolean;
  notes: Notes;
  note(change: Partial<Notes>): void;
  act(action: ReviewAction): void;
  reveal(target: Target): void;
  show(view: View): void;
}

export const PanelContext = createContext<Panel | undefined>(undefined);

export function usePanel(): Panel {
  const panel = useContext(PanelContext);
  if (!panel) throw new AnteroomError("failed", "No review is on screen.");
  return panel;
}

export function ActionButton({ action, ...button }: ButtonProps & { action: ReviewAction }): JSX.Element {
  const { act, actions } = usePanel();
  // Every file has a button that opens it, and they must not all flicker when one is used.
  const busy = action.type !== "open-file" && actions.isBusy(action.type);
  return (
    <Button
      {...button}
      icon={busy && button.icon ? "loading" : button.icon}
      disabled={busy || button.disabled}
      // The second half of a double click may land on the button that replaced the one that was meant.
      onClick={(event): void => {
        if (event.detail <= 1) act(action);
      }}
    />
  );
}
