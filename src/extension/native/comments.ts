import pLimit from "p-limit";
import * as vscode from "vscode";
import { handOverDrafts, type OldDraft } from "../../migration/draft-comments";
import { AnteroomError, messageOf } from "../../model/errors";
import type { LineComment } from "../../model/marks";
import type { EngineProcess } from "../engine-process";
import type { Folders } from "../folders";
import { showError } from "../messages";
import { Owner } from "../owner";
import type { OpenFile } from "../worker/line-comments";
import { addressOf, PROPOSAL_SCHEME } from "./proposal-uri";
import { COMMENTS_ID, UnfinishedComments } from "./unfinished-comments";

/** The comments that share their lines, with the review that they are stored in. */
interface Shown {
  thread: vscode.CommentThread;
  file: OpenFile;
  comments: LineComment[];
}

/** The stored line comments, as threads in the open files of held reviews. */
export class Comments extends Owner {
  readonly unfinished = this.own(new UnfinishedComments());
  private readonly controller = this.own(vscode.comments.createCommentController(COMMENTS_ID, "Anteroom"));
  /** By document and first comment, so that a thread outlives a move of its lines. */
  private shown = new Map<string, Shown>();
  private offered: string | undefined;
  private readonly inTurn = pLimit(1);
  private readonly forOldDrafts = pLimit(1);

  constructor(
    state: vscode.Memento,
    private readonly engine: EngineProcess,
    private readonly folders: Folders,
  ) {
    super();
    const { workspace, commands } = vscode;
    this.controller.options = { prompt: "Add a comment", placeHolder: "What should the agent change here?" };
    this.own(folders.onDidChange(() => this.offerLines()));
    this.own(engine.onDidChangeReviews(() => this.update()));
    const follow = ({ uri }: vscode.TextDocument): void => {
      if (uri.scheme === PROPOSAL_SCHEME) this.update();
    };
    this.own(workspace.onDidOpenTextDocument(follow));
    this.own(workspace.onDidCloseTextDocument(follow));
    this.own(workspace.onDidChangeTextDocument(({ document }) => follow(document)));
    this.own(commands.registerCommand("anteroom.addComment", this.add, this));
    this.own(commands.registerCommand("anteroom.deleteComments", this.delete, this));
    this.onDispose(() => {
      for (const { thread } of this.shown.values()) thread.dispose();
    });
    const storeOldDrafts = (): Promise<void> => handOverDrafts(state, (draft) => this.storeOldDraft(draft));
    this.own(folders.onDidChange(() => this.forOldDrafts(storeOldDrafts).catch(engine.logError)));
  }

  /** The editor asks again only of a new provider, and Discard and Restore change the answer. */
  private offerLines(): void {
    const answers = vscode.workspace.textDocuments
      .filter(({ uri }) => uri.scheme === PROPOSAL_SCHEME)
      .map((document) => `${document.uri} ${this.fileOf(document) !== undefined}`)
      .join();
    // It redraws all threads each time, and loses one that is added between two redraws that overlap.
    if (answers === this.offered) return;
    this.offered = answers;
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: (document): vscode.Range[] =>
        this.fileOf(document) ? [new vscode.Range(0, 0, document.lineCount - 1, 0)] : [],
    };
  }

  private async add({ thread, text }: vscode.CommentReply): Promise<void> {
    this.unfinished.forget(text);
    try {
      await this.store(thread.uri, thread.range ?? new vscode.Range(0, 0, 0, 0), text);
      if (thread.comments.length === 0) thread.dispose();
    } catch (error) {
      // The editor empties the box all the same.
      await vscode.env.clipboard.writeText(text);
      showError(`${messageOf(error)} Your comment is on the clipboard.`);
    }
  }

  private async store(uri: vscode.Uri, { start, end }: vscode.Range, text: string): Promise<void> {
    const document = await vscode.workspace.openTextDocument(uri);
    const file = this.fileOf(document);
    if (!file) throw new AnteroomError("conflict", "This file is no longer part of a held review.");
    // A selection of whole lines ends at the start of the next.
    const lines = {
      start: start.line,
      end: end.character === 0 && end.line > start.line ? end.line : end.line + 1,
    };
    await this.engine.api.addComment(file.root, file, document.getText(), lines, text);
  }

  private async delete(deleted: vscode.CommentThread): Promise<void> {
    const shown = [...this.shown.values()].find(({ thread }) => thread === deleted);
    if (!shown) return;
    const { file, comments } = shown;
    for (const comment of comments)
      await this.engine.api.setComment(file.root, { id: file.id }, { ...comment, text: "" }).catch(showError);
  }

  /** Undefined unless the document is one side of a file in a held review. */
  private fileOf({ uri }: Pick<vscode.TextDocument, "uri">): OpenFile | undefined {
    const address = addressOf(uri);
    if (!address || address.isPinned) return undefined;
    const { root, side } = address;
    const id = this.folders.restOf(address.id);
    const files = this.folders.find(root)?.snapshot?.held.find((review) => review.id === id)?.files;
    const change = files?.find(({ path, from = path }) => (side === "before" ? from : path) === address.path);
    return change && { root, id, path: change.path, side: side === "before" ? side : undefined };
  }

  private update(): void {
    if (this.inTurn.pendingCount === 0) this.inTurn(() => this.showStored()).catch(this.engine.logError);
  }

  private async showStored(): Promise<void> {
    const { api } = this.engine;
    // The multi-file diff opens many files of one review, and few have comments.
    const commented = new Map<string, string[]>();
    const next = new Map<string, Omit<Shown, "thread"> & { uri: vscode.Uri }>();
    for (const document of vscode.workspace.textDocuments) {
      const file = this.fileOf(document);
      if (!file) continue;
      const paths = commented.get(file.id) ?? (await api.commentedPaths(file.root, file.id));
      commented.set(file.id, paths);
      if (!paths.includes(file.path)) continue;
      for (const comments of byLines(await api.commentsIn(file.root, file, document.getText())))
        next.set(`${document.uri} ${comments[0]?.id}`, { uri: document.uri, file, comments });
    }

    const earlier = this.shown;
    this.shown = new Map();
    for (const [key, { thread }] of earlier) if (!next.has(key)) thread.dispose();
    for (const [key, { uri, file, comments }] of next)
      this.shown.set(key, { thread: this.draw(uri, comments, earlier.get(key)), file, comments });
  }

  private draw(uri: vscode.Uri, comments: LineComment[], earlier: Shown | undefined): vscode.CommentThread {
    if (earlier && JSON.stringify(earlier.comments) === JSON.stringify(comments)) return earlier.thread;
    const { line = 1, endLine = line } = comments[0] ?? {};
    // It ends after its last line's first character, or it would read as a selection of whole lines.
    const range = new vscode.Range(line - 1, 0, endLine - 1, 1);
    const thread = earlier?.thread ?? this.controller.createCommentThread(uri, range, []);
    const { Collapsed, Expanded } = vscode.CommentThreadCollapsibleState;
    const isSent = comments.every(({ isSent }) => isSent);
    if (!earlier) thread.collapsibleState = isSent ? Collapsed : Expanded;
    thread.range = range;
    thread.label = isSent ? "Sent to the agent" : "Request Changes sends this to the agent";
    // A body that is a string is never read as Markdown.
    thread.comments = comments.map(({ text, isSent }) => ({
      body: text,
      author: { name: "You" },
      label: isSent ? "Sent" : "Draft",
      mode: vscode.CommentMode.Preview,
    }));
    return thread;
  }

  /** False until its review is listed as held, which waits for the upgrade of the store. */
  private async storeOldDraft({ uri: spelled, line, texts }: OldDraft): Promise<boolean> {
    const uri = vscode.Uri.parse(spelled);
    if (!this.fileOf({ uri })) return false;
    await this.store(uri, new vscode.Range(line, 0, line, 0), texts.join("\n\n"));
    return true;
  }
}

function byLines(comments: readonly LineComment[]): LineComment[][] {
  const groups = new Map<string, LineComment[]>();
  for (const comment of comments) {
    const lines = `${comment.line}-${comment.endLine}`;
    groups.set(lines, [...(groups.get(lines) ?? []), comment]);
  }
  return [...groups.values()];
}
