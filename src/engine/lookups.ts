import * as z from "zod";
import { decodeText } from "../diff/text";
import { disk } from "../disk/disk";
import { hashBytes } from "../disk/read-state";
import type { TreeView } from "../disk/tree-view";
import type { Surroundings } from "../evidence/rules/project";
import { filesAt, unstoredFiles } from "../git/stored-files";
import { LIMITS } from "../model/limits";
import type { WorkspacePath } from "../model/paths";
import { LONGEST_PARSED_TEXT } from "../syntax/parser";

/** Which method was called, and with what paths. */
export const questionSchema = z.tuple([z.enum(["kindOf", "namesIn", "textOf", "unstored"])], z.string());
type Question = z.infer<typeof questionSchema>;

/**
 * Answers the rules' questions about the workspace, and lists them. Findings are current for as long as the same
 * questions get the same answers, so an edit to a file that no rule read outdates nothing.
 */
export class Lookups implements Surroundings {
  private readonly answers = new Map<string, { question: Question; answer: unknown }>();

  constructor(
    private readonly tree: TreeView,
    readonly commit: string | undefined,
  ) {}

  get questions(): Question[] {
    return [...this.answers.values()].map(({ question }) => question);
  }

  /** Of all the answers so far. */
  get digest(): string {
    return hashBytes(JSON.stringify([...this.answers.values()]));
  }

  askAgain(questions: readonly Question[]): this {
    for (const [method, path = "", ...more] of questions) {
      if (method === "unstored") this.unstored([path, ...more]);
      else this[method](path);
    }
    return this;
  }

  kindOf(path: WorkspacePath): "file" | "folder" | "other" | undefined {
    return this.answer(["kindOf", path], () => {
      const stats = this.tree.stat(path);
      return stats && (stats.isFile() ? "file" : stats.isDirectory() ? "folder" : "other");
    });
  }

  namesIn(folder: WorkspacePath): string[] {
    return this.answer(["namesIn", folder], () => [...this.tree.names(folder)].sort()) ?? [];
  }

  textOf(path: WorkspacePath): string | undefined {
    return this.answer(["textOf", path], () => {
      const bytes = this.bytesOf(path, LONGEST_PARSED_TEXT);
      return bytes && decodeText(bytes);
    });
  }

  /** A commit never changes, so this need not be asked again. */
  committed(files: readonly [WorkspacePath, Uint8Array][]): Map<WorkspacePath, Uint8Array> | undefined {
    return this.commit === undefined ? undefined : filesAt(this.tree.root, this.commit, files);
  }

  unstored(paths: readonly WorkspacePath[]): WorkspacePath[] {
    const find = (): WorkspacePath[] => {
      const files = paths.flatMap((path): [WorkspacePath, Buffer][] => {
        const bytes = this.tree.ifReadable(() => this.bytesOf(path, LIMITS.diffBytes));
        return bytes ? [[path, bytes]] : [];
      });
      return unstoredFiles(this.tree.root, this.commit ?? "", files);
    };
    return this.answer(["unstored", ...paths], find) ?? [];
  }

  private bytesOf(path: WorkspacePath, most: number): Buffer | undefined {
    const stats = this.tree.stat(path);
    return stats?.isFile() && stats.size <= most ? disk.read(this.tree.absolute(path)) : undefined;
  }

  private answer<Answer>(question: Question, find: () => Answer): Answer | undefined {
    const key = question.join("\0");
    const known = this.answers.get(key) ?? { question, answer: this.tree.ifReadable(find) };
    this.answers.set(key, known);
    return known.answer as Answer | undefined;
  }
}
