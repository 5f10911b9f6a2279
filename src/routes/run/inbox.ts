import { join } from "node:path";
import { disk } from "../../disk/disk";
import { removeTree, replaceFile } from "../../disk/files";
import { messageOf } from "../../model/errors";
import { LIMITS } from "../../model/limits";
import type { AgentEvent, Reporter } from "./reporter";

/** A report is a file with the hook's event on its first line, then its payload. Names sort by time. */
const REPORT = /\.report$/;

export interface Report {
  name: string;
  /** A sentence instead, when the report could not be understood. */
  events: AgentEvent[] | string;
}

/** The one folder of Anteroom's that a run can write. */
export class Inbox {
  constructor(
    readonly folder: string,
    private readonly reporter: Reporter,
  ) {
    removeTree(folder);
    disk.ensureFolder(folder);
  }

  drain(): Report[] {
    const names = disk.list(this.folder).filter((name) => REPORT.test(name));
    return names.sort().map((name) => {
      const path = join(this.folder, name);
      try {
        return { name, events: this.read(path) };
      } catch (error) {
        return {
          name,
          events: `A report from the agent could not be read: ${messageOf(error).replace(/\s+/g, " ")}`,
        };
      } finally {
        removeTree(path);
      }
    });
  }

  /** Lets a waiting prompt hook go on. */
  answer({ name }: Report, news: string | undefined): void {
    replaceFile(join(this.folder, `${name}.answer`), news === undefined ? "" : this.reporter.tell(news));
  }

  private read(path: string): AgentEvent[] {
    const stats = disk.stat(path);
    if (!stats?.isFile() || stats.size > LIMITS.patchBytes)
      throw new Error("it is not a file of a sane size");
    const text = disk.read(path).toString();
    const lineEnd = text.indexOf("\n");
    return this.reporter.parse(text.slice(0, lineEnd), JSON.parse(text.slice(lineEnd)));
  }
}
