import { join } from "node:path";
import { disk } from "../../disk/disk";
import { removeTree, replaceFile } from "../../disk/files";
import type { News } from "../../engine/ledger";
import type { Task } from "../../engine/task";
import type { Claim } from "../../store/claim";
import type { Inbox } from "./inbox";

/** Names a Markdown file with what the reviewer has said and done since the command's task last ran. */
const FEEDBACK_VARIABLE = "ANTEROOM_FEEDBACK";

/** Gets the reviewer's news to a run's agent, once: in its first prompt, through its hooks, or in a file. */
export class Messenger implements Disposable {
  /** What the command must be able to see. */
  readonly exposed: string[] = [];
  readonly env: Record<string, string> = {};
  private readonly inFile: readonly News[];
  /** From the agent's first report on, as only its hooks can carry news while it runs. */
  private listening: Claim | undefined;

  /** `prompted` is in the command's own prompt. */
  constructor(
    private readonly task: Task,
    private readonly folder: string,
    private readonly inbox: Inbox | undefined,
    private readonly prompted: readonly News[] = [],
  ) {
    this.inFile = task.untold();
    if (this.inFile.length === 0) return;
    const file = join(folder, "feedback.md");
    disk.ensureFolder(folder);
    replaceFile(file, `${this.inFile.map(({ text }) => text).join("\n\n")}\n`);
    this.exposed.push(folder);
    this.env[FEEDBACK_VARIABLE] = file;
  }

  get hasHeardFromAgent(): boolean {
    return this.listening !== undefined;
  }

  noteReport(isPrompt: boolean): void {
    this.listening ??= this.task.listen();
    if (isPrompt) this.markTold(this.prompted);
  }

  /** Leaves all that is untold for the agent's hooks to deliver. */
  leaveNews(): void {
    for (const news of this.task.untold().filter((each) => !this.prompted.includes(each)))
      this.inbox?.leave({ id: news.index, text: news.text, wakes: news.kind === "request" });
  }

  /** A command that fails at once has not acted on the feedback, so the next one gets it. */
  noteEnd(hasActed: boolean): void {
    if (hasActed && !this.hasHeardFromAgent) this.markTold(this.inFile);
  }

  [Symbol.dispose](): void {
    this.listening?.[Symbol.dispose]();
    removeTree(this.folder);
  }

  private markTold(news: readonly News[]): void {
    this.task.markTold(this.task.untold().filter((each) => news.includes(each)));
  }
}
