import { useRef, useState } from "preact/hooks";
import type { HostMessage, PanelAction } from "../model/panel-messages";
import type { Host } from "./host";

type ActionReport = Extract<HostMessage, { type: "action" }>;

type Feedback = Pick<ActionReport, "status" | "message"> & Partial<ActionReport>;

export interface Actions {
  /** Does nothing while an action of the same type is under way. */
  start(action: PanelAction): void;
  isBusy(type: PanelAction["type"]): boolean;
  report(report: ActionReport): void;
  /** Shows the cause of a failure that is not an action's. */
  fail(message: string): void;
  /** The last thing that there was to say. */
  feedback: Feedback | undefined;
  dismiss(): void;
}

export function useActions(host: Host): Actions {
  // A ref, because two clicks can come before the next render.
  const busy = useRef(new Set<PanelAction["type"]>()).current;
  const [{ feedback }, show] = useState<{ feedback?: Feedback }>({});
  return {
    feedback,
    isBusy: (type) => busy.has(type),
    dismiss: () => show({}),
    fail: (message) => show({ feedback: { status: "failed", message } }),
    start(action): void {
      if (busy.has(action.type)) return;
      busy.add(action.type);
      show({});
      host.post(action);
    },
    report(report): void {
      busy.delete(report.action);
      show((shown) => {
        if (report.message !== undefined) return { feedback: report };
        return shown.feedback?.action === report.action ? {} : { ...shown };
      });
    },
  };
}
