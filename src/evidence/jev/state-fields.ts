import type { Effect, EffectKind } from "../../model/effect";
import type { Experiment } from "../../model/experiment";
import type { FileDiff } from "../../model/file-diff";
import { type Finding, worstFirst } from "../../model/finding";
import { count, printable, shorten } from "../../model/text";
import type { TaskRequest } from "../../model/transaction";
import type { EvidenceGap } from "../../model/verdict";
import { redactSecrets } from "../rules/secrets";
import type { Privacy } from "./privacy";
import { sizeOf } from "./protocol";

/** In bytes of JSON. Every part of a split change repeats these, and Jev is weak on long, irrelevant state. */
const ROOM = { request: 10_000, ledger: 10_000, findings: 3000, experiments: 2000, files: 2000 } as const;
const LONGEST_ENTRY = 2000;
const MOST_LISTED = 100;

/** Earlier decisions would only sway Jev, and the end of a turn says nothing. */
const UNSENT_KINDS: readonly EffectKind[] = ["decision", "turn-end", "steering"];
/** The diff shows what came of these, so they make way first, and are not missed. */
const ROUTINE_KINDS: readonly EffectKind[] = ["read", "write", "revision", "request", "comment"];

/** A field of the state that is ready to send, with what it had to leave out. */
interface Field<T> {
  value: T;
  unsent: EvidenceGap[];
}

export async function requestField(request: TaskRequest | null): Promise<Field<string>> {
  if (!request) return { value: "(not known)", unsent: [] };
  const { text, redactions } = await redactSecrets(request.text);
  const pieces = text.toWellFormed().match(/.{1,100}/gsu) ?? [];
  const kept = within(pieces, ROOM.request);
  const isCut = kept.length < pieces.length;
  return {
    value: kept.join("") + (isCut ? " (the rest is left out)" : ""),
    unsent: gaps("request", [
      redactions > 0 && "Jev saw the request with secrets redacted",
      isCut && "The request was too long for Jev to see all of it",
    ]),
  };
}

export async function ledgerField(effects: readonly Effect[], privacy: Privacy): Promise<Field<string[]>> {
  const worthSending = effects.filter(({ kind }) => !UNSENT_KINDS.includes(kind));
  const isRoutine = ({ kind, mark }: Effect): boolean => ROUTINE_KINDS.includes(kind) && mark === undefined;
  const newestFirst = worthSending.toReversed();
  const entries = new Map<string, number>();
  const missed = { withheld: 0, redacted: 0, cut: 0 };
  let size = 0;
  let leftOut = 0;
  for (const effect of [
    ...newestFirst.filter((each) => !isRoutine(each)),
    ...newestFirst.filter(isRoutine),
  ]) {
    const entry = size < ROOM.ledger ? await ledgerEntry(effect, privacy) : undefined;
    if (entry && entries.has(entry.text)) continue;
    size += entry ? sizeOf(entry.text) + 1 : 0;
    const isSent = entry !== undefined && size <= ROOM.ledger;
    if (isSent) entries.set(entry.text, effect.seq);
    else leftOut += 1;
    const loss = isSent ? entry.loss : "cut";
    if (loss && !isRoutine(effect)) missed[loss] += 1;
  }
  const inOrder = [...entries].sort(([, a], [, b]) => a - b).map(([text]) => text);
  const some = (amount: number): string => count(amount, "ledger entry", "ledger entries");
  return {
    value: leftOut > 0 ? [...inOrder, `(${some(leftOut)} left out)`] : inOrder,
    unsent: gaps("ledger", [
      missed.withheld > 0 && `Jev did not see ${some(missed.withheld)} about a credential or unshared file`,
      missed.redacted > 0 && `Jev saw ${some(missed.redacted)} with secrets redacted`,
      missed.cut > 0 && `The ledger was too long for Jev: ${some(missed.cut)} cut or left out`,
    ]),
  };
}

/** Any finding holds a change whatever Jev says, so one that is left out is no gap. */
export async function findingsField(
  findings: readonly Finding[],
  isPrivate: (finding: Finding) => boolean,
): Promise<string[]> {
  const lines = worstFirst(findings)
    .slice(0, MOST_LISTED)
    .map((finding) => {
      const { severity, rule, path, line, message } = finding;
      // A message can quote the file.
      const reason = isPrivate(finding) ? "" : `: ${message}`;
      return `${severity} ${rule} at ${path}${line === undefined ? "" : `:${line}`}${reason}`;
    });
  return listField(lines, findings.length, ROOM.findings);
}

/** Without what the tests printed. A sentence may name a test, so with any private file only the outcomes go. */
export function experimentsField(
  results: readonly Experiment[],
  hasPrivateFiles: boolean,
): Promise<string[]> {
  const lines = results.map(
    ({ name, outcome, summary }) => `${name} ${outcome}${hasPrivateFiles ? "" : `: ${summary}`}`,
  );
  return listField(lines, lines.length, ROOM.experiments);
}

export function filesField(diffs: readonly FileDiff[]): Promise<string[]> {
  const lines = diffs.slice(0, MOST_LISTED).map(({ kind, path }) => `${kind} ${path}`);
  return listField(lines, diffs.length, ROOM.files);
}

async function ledgerEntry(
  effect: Effect,
  privacy: Privacy,
): Promise<{ text: string; loss: "withheld" | "redacted" | "cut" | undefined }> {
  const { kind, origin, path, summary, exitCode, mark } = effect;
  const tags = [`from ${origin}`, mark, exitCode === undefined ? undefined : `exit ${exitCode}`].filter(
    Boolean,
  );
  const isWithheld = privacy.touchesPrivate(effect) || privacy.quotesPrivateLine(summary);
  const told = isWithheld ? "(withheld: it names or quotes a credential or unshared file)" : summary;
  const place = path === undefined || told.includes(path) ? "" : ` [${path}]`;
  const { text, redactions } = await redactSecrets(told + place);
  const whole = printable(text);
  const losses = [
    isWithheld && "withheld",
    whole.length > LONGEST_ENTRY && "cut",
    redactions > 0 && "redacted",
  ] as const;
  return {
    text: `${kind} (${tags.join(", ")}): ${shorten(whole, LONGEST_ENTRY)}`,
    loss: losses.find((loss) => loss !== false),
  };
}

async function listField(lines: readonly string[], total: number, room: number): Promise<string[]> {
  const { text } = await redactSecrets(within(lines.map(printable), room).join("\n"));
  const kept = text === "" ? [] : text.split("\n");
  return kept.length < total ? [...kept, `(and ${total - kept.length} more)`] : kept;
}

/** The first items, as many as fit. */
function within(items: readonly string[], room: number): readonly string[] {
  let size = 0;
  const end = items.findIndex((item) => {
    size += sizeOf(item) + 1;
    return size > room;
  });
  return end < 0 ? items : items.slice(0, end);
}

function gaps(subject: string, messages: readonly (string | false)[]): EvidenceGap[] {
  const remedy = `Read the ${subject} yourself.`;
  return messages.filter((message) => message !== false).map((message) => ({ message, remedy }));
}
