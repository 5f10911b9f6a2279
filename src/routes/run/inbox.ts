import { join } from "node:path";
import * as z from "zod";
import { disk } from "../../disk/disk";
import { removeTree, replaceFile } from "../../disk/files";
import type { NewEffect } from "../../model/effect";
import { messageOf } from "../../model/errors";
import { LIMITS } from "../../model/limits";
import type { AgentEvent, Reporter } from "./reporter";

/** A report is a file with the hook's event on its first line, then its payload. Names sort by time. */
const REPORT = /\.report$/;
export const MESSAGE_SUFFIX = ".message";
/** The event of the report with which a hook says that it has handed messages to the agent. */
export const RECEIPT = "anteroom.told";

export interface Report {
  name: string;
  /** A sentence instead, when the report could not be understood. */
  events: AgentEvent[] | string;
  /** What steering made of them. */
  steered?: NewEffect[];
}

export const messageSchema = z.object({
  /** Messages are told in the order of their ids. */
  id: z.int().nonnegative(),
  text: z.string(),
  /** It asks for work, so an idle agent starts on it. Any other waits for a turn to begin. */
  wakes: z.boolean(),
});
export type Message = z.infer<typeof messageSchema>;

const receiptSchema = z.array(messageSchema.shape.id);

/** The one folder of Anteroom's that a run can write: reports come in through it, and messages go out. */
export class Inbox {
  private readonly unacknowledged = new Map<string, Report>();
  private readonly left = new Set<number>();

  constructor(
    readonly folder: string,
    private readonly reporter: Reporter,
  ) {
    removeTree(folder);
    disk.ensureFolder(folder);
  }

  /** Every report that has not been acknowledged, oldest first. */
  read(): Report[] {
    const names = disk.list(this.folder).filter((name) => REPORT.test(name));
    return names.sort().map((name) => {
      const report = this.unacknowledged.get(name) ?? { name, events: this.eventsIn(name) };
      this.unacknowledged.set(name, report);
      return report;
    });
  }

  /** Steers by each report once. Jev may be asked, so call it outside the lock. */
  async steerBy(reports: readonly Report[]): Promise<void> {
    for (const report of reports) {
      if (report.steered || typeof report.events === "string") continue;
      report.steered = [];
      for (const event of report.events) report.steered.push(...((await this.reporter.steer?.(event)) ?? []));
    }
  }

  /**
   * Call it once the reports are stored. A prompt's hook waits for this and then takes the messages, so
   * bring the shadow up to date and leave the news first.
   */
  acknowledge(reports: readonly Report[]): void {
    for (const { name } of reports) {
      removeTree(join(this.folder, name));
      this.unacknowledged.delete(name);
    }
  }

  /**
   * One of the agent's hooks will deliver it, once, and a `told` event then names it. Leaving the same id
   * again does nothing, so each pass may leave all that the agent has not been told.
   */
  leave(message: Message): void {
    if (this.left.has(message.id)) return;
    replaceFile(join(this.folder, `${message.id}${MESSAGE_SUFFIX}`), JSON.stringify(message));
    this.left.add(message.id);
  }

  private eventsIn(name: string): Report["events"] {
    const path = join(this.folder, name);
    try {
      const { event, payload } = readReport(path);
      if (event !== RECEIPT) return this.reporter.parse(event, payload);
      return receiptSchema.parse(payload).flatMap((id) => (this.left.has(id) ? { kind: "told", id } : []));
    } catch (error) {
      return `A report from the agent could not be read: ${messageOf(error).replace(/\s+/g, " ")}`;
    }
  }
}

export function readReport(path: string): { event: string; payload: unknown } {
  const stats = disk.stat(path);
  if (!stats?.isFile() || stats.size > LIMITS.patchBytes) throw new Error("it is not a file of a sane size");
  const text = disk.read(path).toString();
  const lineEnd = text.indexOf("\n");
  return { event: text.slice(0, lineEnd), payload: JSON.parse(text.slice(lineEnd)) };
}
