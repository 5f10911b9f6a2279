import { join } from "node:path";
import * as z from "zod";
import { digestOf } from "../diff/digest";
import { disk } from "../disk/disk";
import { exists, readIfPresent, replaceFile } from "../disk/files";
import { hashBytes } from "../disk/read-state";
import { AnteroomError } from "../model/errors";
import { type Experiments, experimentSchema } from "../model/experiment";
import { type Finding, findingSchema } from "../model/finding";
import { Claim, liveClaims } from "../store/claim";
import { checkKey, tickedDigest } from "./checks";
import { outputOf } from "./evidence";
import type { StoredTransaction } from "./stored-transaction";
import type { Workspace } from "./workspace";

const reportSchema = z.object({ experiments: z.array(experimentSchema), findings: z.array(findingSchema) });
/** What a claim says. A run that nobody asked for is `onlyFor` the authored revision that it began on. */
const stepSchema = z.object({ step: z.string(), onlyFor: z.int().optional() });
const CANCEL_SUFFIX = ".cancel";

/** Of all that experiments read besides the change. */
export function experimentKey(surroundings: string, command: string): string {
  return hashBytes(JSON.stringify([surroundings, command]));
}

/** The latest results on what is ticked. Failing those, any on the same work: a save elsewhere must not hide a warning. */
export function experimentsOf(
  stored: StoredTransaction,
): Experiments & { findings: Finding[]; isOfWhole?: boolean } {
  const running = stepUnderWay(stored);
  const all = stored.evidenceFrom("experiments");
  if (all.length === 0) return { results: [], findings: [], isCurrent: false, running };
  const ticked = tickedDigest(stored);
  const exact = all.findLast(({ digest }) => digest === ticked);
  const latest =
    exact ?? all.findLast(({ authored }) => !stored.isInHand || authored === stored.authored.number);
  const report = outputOf(stored, latest, reportSchema);
  const command = stored.workspace.store.settings.read()["checks.test"] ?? "";
  const isCurrent =
    report !== undefined &&
    exact !== undefined &&
    (!stored.isInHand || exact.key === experimentKey(checkKey(stored), command));
  const isOfWhole = latest?.digest === digestOf(stored.workspace.contents.of(stored).deltas);
  return {
    results: report?.experiments ?? [],
    findings: report?.findings ?? [],
    isCurrent,
    isOfWhole,
    running,
  };
}

/** Stops the checks and experiments that any process is running on a transaction. */
export function cancelChecks({ tasks, store }: Workspace, id: string): void {
  for (const claim of liveClaims(underWayFolder(tasks.transaction(id))))
    replaceFile(claim + CANCEL_SUFFIX, "");
  store.announce();
}

/** One that has lost its point takes a moment to stop, and is not worth waiting for. */
function stepUnderWay(stored: StoredTransaction): string | undefined {
  return liveClaims(underWayFolder(stored))
    .map((claim) => stepSchema.parse(JSON.parse(readIfPresent(claim)?.toString() || '{"step":"Starting"}')))
    .find(({ onlyFor }) => !isPointless(stored, onlyFor))?.step;
}

function isPointless(
  { isInHand, authored, progress }: StoredTransaction,
  onlyFor: number | undefined,
): boolean {
  return (
    onlyFor !== undefined && (!isInHand || authored.number !== onlyFor || progress.progress === "working")
  );
}

function underWayFolder({ folder }: StoredTransaction): string {
  return join(folder, "experiments");
}

/** Shows every front end what is being run, and ends it when that is cancelled or has lost its point. */
export class Sitting implements Disposable {
  readonly stop: AbortSignal;
  private readonly claim: Claim;
  private readonly watcher: Disposable;
  private readonly controller = new AbortController();
  private readonly onlyFor: number | undefined;

  constructor(
    private readonly stored: StoredTransaction,
    private readonly options: { isUnasked?: boolean; stop?: AbortSignal; onStep?(step: string): void },
  ) {
    this.onlyFor = options.isUnasked ? stored.authored.number : undefined;
    this.claim = new Claim(underWayFolder(stored));
    this.stop = this.controller.signal;
    this.watcher = stored.workspace.store.watch(this.look);
    options.stop?.addEventListener("abort", this.look);
    this.look();
  }

  begin(step: string): void {
    this.stop.throwIfAborted();
    replaceFile(this.claim.path, JSON.stringify({ step, onlyFor: this.onlyFor }));
    this.stored.workspace.store.announce();
    this.options.onStep?.(step);
  }

  [Symbol.dispose](): void {
    this.options.stop?.removeEventListener("abort", this.look);
    this.watcher[Symbol.dispose]();
    this.claim[Symbol.dispose]();
    disk.remove(this.claim.path + CANCEL_SUFFIX);
    this.stored.workspace.store.announce();
  }

  private readonly look = (): void => {
    const { stored, options } = this;
    stored.task.catchUp();
    if (options.stop?.aborted || exists(this.claim.path + CANCEL_SUFFIX) || isPointless(stored, this.onlyFor))
      this.controller.abort(new Cancelled(stored.id));
  };
}

export class Cancelled extends AnteroomError {
  constructor(id: string) {
    super("failed", `The checks of ${id} were cancelled.`);
  }
}
