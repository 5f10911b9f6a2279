import type { JSX } from "preact";
import type { Change } from "../model/change";
import type { Severity } from "../model/finding";
import type { ShownChange } from "../model/panel-messages";
import { nameOf, parentOf } from "../model/paths";
import { listSome } from "../model/text";
import { Button, Icon } from "./controls";
import { Plain } from "./plain";

const SEVERITIES: Record<Severity, { icon: string; label: string }> = {
  deny: { icon: "circle-slash", label: "Denied" },
  warn: { icon: "warning", label: "Warning" },
  note: { icon: "info", label: "Note" },
};

const KINDS: Record<Change["kind"], { icon: string; label: string }> = {
  create: { icon: "diff-added", label: "Created" },
  modify: { icon: "diff-modified", label: "Modified" },
  delete: { icon: "diff-removed", label: "Deleted" },
  rename: { icon: "diff-renamed", label: "Renamed" },
  mode: { icon: "key", label: "Mode changed" },
};

export function SeverityIcon({ severity }: { severity: Severity }): JSX.Element {
  return <Icon name={SEVERITIES[severity].icon} label={SEVERITIES[severity].label} tone={severity} />;
}

export function KindIcon({ kind }: { kind: Change["kind"] }): JSX.Element {
  return <Icon name={KINDS[kind].icon} label={KINDS[kind].label} tone={`kind-${kind}`} />;
}

export function PathLabel({ path }: { path: string }): JSX.Element {
  const folder = parentOf(path);
  return (
    <span class="path">
      {folder && (
        <span class="muted">
          <Plain text={`${folder}/`} />
        </span>
      )}
      <Plain text={nameOf(path)} />
    </span>
  );
}

export function LineCounts({ added, removed }: { added: number; removed: number }): JSX.Element {
  return (
    <span class="line-counts">
      {added > 0 && <span class="kind-create">+{added.toLocaleString("en-US")}</span>}{" "}
      {removed > 0 && <span class="kind-delete">−{removed.toLocaleString("en-US")}</span>}
    </span>
  );
}

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const CALENDAR = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function Time({ at }: { at: string }): JSX.Element {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  return <time dateTime={at}>{(isToday ? CLOCK : CALENDAR).format(date)}</time>;
}

interface ChangesLinkProps {
  changes: readonly Pick<ShownChange, "path" | "added" | "removed">[];
  label: string;
  onClick(): void;
}

/** Names a few of the changed files, beside the size of them all. */
export function ChangesLink({ changes, label, onClick }: ChangesLinkProps): JSX.Element {
  const total = (side: "added" | "removed"): number => changes.reduce((sum, change) => sum + change[side], 0);
  return (
    <p>
      <Button look="link" label={label} onClick={onClick}>
        <Plain text={listSome(changes.map(({ path }) => path))} />
      </Button>{" "}
      <LineCounts added={total("added")} removed={total("removed")} />
    </p>
  );
}
