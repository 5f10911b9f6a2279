import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { type Effect, type EffectKind, effectKindSchema } from "../model/effect";
import { count } from "../model/text";
import { Button, Icon, ShortList } from "./controls";
import { Time } from "./labels";
import { usePanel } from "./panel";
import { Plain } from "./plain";

const KINDS: Record<EffectKind, { icon: string; label: string }> = {
  request: { icon: "comment-discussion", label: "Requests" },
  read: { icon: "eye", label: "Reads" },
  write: { icon: "edit", label: "Writes" },
  command: { icon: "terminal", label: "Commands" },
  tool: { icon: "tools", label: "Tools" },
  "turn-end": { icon: "debug-stop", label: "Turns" },
  refusal: { icon: "circle-slash", label: "Refusals" },
  steering: { icon: "compass", label: "Steering" },
  ignored: { icon: "diff-ignored", label: "Ignored files" },
  git: { icon: "git-commit", label: "Git" },
  workspace: { icon: "root-folder", label: "Workspace" },
  gap: { icon: "question", label: "Gaps" },
  revision: { icon: "versions", label: "Revisions" },
  check: { icon: "beaker", label: "Checks" },
  comment: { icon: "comment", label: "Comments" },
  decision: { icon: "law", label: "Decisions" },
};

const ORIGINS: Record<Effect["origin"], string> = {
  user: "from you",
  agent: "agent's report",
  scan: "seen on disk",
  reviewer: "reviewer",
  anteroom: "Anteroom",
};

const MARKS: Record<NonNullable<Effect["mark"]>, { label: string; tone: string }> = {
  undone: { label: "undone", tone: "" },
  refused: { label: "refused", tone: "deny" },
  "not-held": { label: "not held", tone: "warn" },
};

const ENTRIES_AT_FIRST = 300;

function Entry({ effect }: { effect: Effect }): JSX.Element {
  const { kind, summary, path, exitCode, mark } = effect;
  return (
    <div class={`effect ${mark ?? ""}`}>
      <Icon name={KINDS[kind].icon} label={kind} />
      <p>
        <span class={kind === "command" || kind === "check" ? "summary mono" : "summary"}>
          <Plain text={path === undefined || summary.includes(path) ? summary : `${summary}: ${path}`} />
        </span>{" "}
        {exitCode !== undefined && <span class={`tag ${exitCode === 0 ? "" : "deny"}`}>exit {exitCode}</span>}{" "}
        {mark && <span class={`tag ${MARKS[mark].tone}`}>{MARKS[mark].label}</span>}
      </p>
      <span class="muted">
        {ORIGINS[effect.origin]} · <Time at={effect.at} />
      </span>
    </div>
  );
}

function Reads({ reads }: { reads: Effect[] }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }): void => setOpen(currentTarget.open)}>
      <summary class="effect muted">
        <Icon name={isOpen ? "chevron-down" : "chevron-right"} />
        {count(reads.length, "read")}
      </summary>
      {isOpen && (
        <ShortList items={reads} first={ENTRIES_AT_FIRST} class="reads">
          {(effect): JSX.Element => <Entry effect={effect} />}
        </ShortList>
      )}
    </details>
  );
}

/** Each run of plain reads becomes one item. */
function foldReads(effects: readonly Effect[]): (Effect | Effect[])[] {
  const items: (Effect | Effect[])[] = [];
  for (const effect of effects) {
    const last = items.at(-1);
    if (effect.kind !== "read" || effect.mark) items.push(effect);
    else if (Array.isArray(last)) last.push(effect);
    else items.push([effect]);
  }
  return items;
}

export function Ledger(): JSX.Element {
  const { effects } = usePanel().review;
  const [only, setOnly] = useState<EffectKind>();
  const byKind = useMemo(() => Map.groupBy(effects, ({ kind }) => kind), [effects]);
  const items = useMemo(() => (only ? (byKind.get(only) ?? []) : foldReads(effects)), [byKind, only]);
  if (effects.length === 0) return <p class="nothing">Nothing has been recorded yet.</p>;
  return (
    <div class="ledger">
      <div class="buttons" role="toolbar" aria-label="Filter by kind">
        <Button look="quiet" pressed={!only} onClick={(): void => setOnly(undefined)}>
          All
        </Button>
        {effectKindSchema.options
          .filter((kind) => byKind.has(kind))
          .map((kind) => (
            <Button key={kind} look="quiet" pressed={only === kind} onClick={(): void => setOnly(kind)}>
              {KINDS[kind].label} <span class="count">{byKind.get(kind)?.length}</span>
            </Button>
          ))}
      </div>
      <ShortList key={only} items={items} first={ENTRIES_AT_FIRST} class="timeline">
        {(item): JSX.Element => (Array.isArray(item) ? <Reads reads={item} /> : <Entry effect={item} />)}
      </ShortList>
    </div>
  );
}
