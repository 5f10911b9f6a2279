import * as vscode from "vscode";
import { nameOf, parentOf } from "../../model/paths";
import { isRestorable, isWaiting, type State } from "../../model/states";
import { count, shorten } from "../../model/text";
import type { Transaction } from "../../model/transaction";
import type { Folders, ReviewRef, WithRoot } from "../folders";
import { asText, sizeOf, titleOf } from "../messages";
import { uriOf } from "../native/proposal-uri";
import { Owner } from "../owner";
import type { ListedFile } from "../worker/snapshot";

/** The editor takes each row in one go, without yielding. The panel lists them all, with a filter. */
const MOST_FILES = 200;

interface Standing {
  word: string;
  icon: string;
  color?: string;
}

const STATES: Record<State, Standing> = {
  open: { word: "in progress", icon: "edit" },
  empty: { word: "nothing to commit", icon: "circle-large" },
  pending: { word: "waiting", icon: "inbox" },
  denied: { word: "denied", icon: "circle-slash", color: "list.errorForeground" },
  rejected: { word: "turned back", icon: "reply", color: "list.errorForeground" },
  stale: { word: "in conflict", icon: "git-merge", color: "list.warningForeground" },
  approved: { word: "approved", icon: "check" },
  committing: { word: "writing", icon: "loading~spin" },
  committed: { word: "committed", icon: "pass", color: "testing.iconPassed" },
  discarded: { word: "discarded", icon: "trash" },
  undone: { word: "undone", icon: "discard" },
};
const KINDS = { create: "added", modify: "", delete: "deleted", rename: "renamed", mode: "mode" } as const;

/** A row is also the argument of its commands. */
type Row = WithRoot & { files?: ListedFile[] };
type Node = Row | (ReviewRef & ({ file: ListedFile } | { unlisted: number }));

/** The side bar: what is held, and what has been decided. */
export class ReviewTrees extends Owner {
  constructor(private readonly folders: Folders) {
    super();
    const held = this.addView("anteroom.reviews", () => [
      ...folders.list("held"),
      ...folders.list("runs").filter(isPlaceholder),
    ]);
    this.addView("anteroom.history", () =>
      folders.list("history").sort((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt)),
    );
    this.own(
      folders.onDidChange(() => {
        const value = folders.waiting.length;
        held.badge = { value, tooltip: `${count(value, "review")} waiting` };
      }),
    );
  }

  private addView(id: string, rows: () => Row[]): vscode.TreeView<Node> {
    const treeDataProvider: vscode.TreeDataProvider<Node> = {
      onDidChangeTreeData: this.folders.onDidChange,
      getChildren: (node): Node[] => (node ? filesUnder(node) : rows()),
      getTreeItem: (node): vscode.TreeItem => {
        if ("unlisted" in node) return unlistedItem(node, node.unlisted);
        return "file" in node ? fileItem(node, node.file) : this.rowItem(node);
      },
    };
    return this.own(vscode.window.createTreeView(id, { treeDataProvider }));
  }

  private rowItem(row: Row): vscode.TreeItem {
    const { root, id, state, agent, stats, request, updatedAt, files } = row;
    const { word, icon, color } = standingOf(row);
    const folder = this.folders.all.length > 1 ? [this.folders.find(root)?.name] : [];
    const failures = files ? row.failedChecks.map((command) => `A check failed: ${command}`) : [];
    const facts = `${agent}, ${word}, ${sizeOf(stats)}, ${new Date(updatedAt).toLocaleString()}, ${id}`;
    return {
      // The editor remembers a row as folded from when it had no files.
      id: `${root} ${id} ${files ? "held" : "bare"}`,
      label: asText(isPlaceholder(row) ? `Guarding ${agent}` : titleOf(row)),
      description: asText([word, ...(isPlaceholder(row) ? [] : [agent]), ...folder].join(" · ")),
      tooltip: [...shorten(request?.text ?? "", 500).split(/\r?\n/), ...failures, facts]
        .filter(Boolean)
        .map(asText)
        .join("\n"),
      iconPath: new vscode.ThemeIcon(icon, color ? new vscode.ThemeColor(color) : undefined),
      contextValue: files ? "held" : isRestorable(state) ? "restorable" : state,
      collapsibleState: files
        ? vscode.TreeItemCollapsibleState.Expanded
        : vscode.TreeItemCollapsibleState.None,
      command: openReview(row),
    };
  }
}

/** What the user most needs to know of a review, which for one that waits may be more than its state. */
function standingOf({ state, branch, elsewhere, failedChecks, awaitsAgent }: Transaction): Standing {
  if (!isWaiting(state)) return STATES[state];
  if (elsewhere !== undefined) return { word: `made on ${branch ?? "a detached HEAD"}`, icon: "git-branch" };
  const usual =
    state === "pending" && awaitsAgent ? { word: "changes requested", icon: "comment" } : STATES[state];
  if (failedChecks.length === 0) return usual;
  const word = `${count(failedChecks.length, "check")} failed · ${usual.word}`;
  return { word, icon: "error", color: "list.errorForeground" };
}

function filesUnder(node: Node): Node[] {
  const { root, id, digest } = node;
  const files = ("files" in node && node.files) || [];
  const listed = files.slice(0, MOST_FILES).map((file) => ({ root, id, digest, file }));
  const unlisted = files.length - listed.length;
  return unlisted > 0 ? [...listed, { root, id, digest, unlisted }] : listed;
}

function openReview({ root, id, digest }: ReviewRef): vscode.Command {
  return { command: "anteroom.openReview", title: "Open Review", arguments: [{ root, id, digest }] };
}

function unlistedItem(ref: ReviewRef, amount: number): vscode.TreeItem {
  return { label: `${count(amount, "more file")}…`, command: openReview(ref) };
}

function fileItem({ root, id, digest }: ReviewRef, { path, from, kind }: ListedFile): vscode.TreeItem {
  return {
    id: `${root} ${id} ${path}`,
    label: asText(nameOf(path)),
    description: asText([parentOf(path), KINDS[kind]].filter(Boolean).join(" · ")),
    tooltip: asText(from === undefined ? path : `${from} → ${path}`),
    resourceUri: uriOf({ root, id, side: "proposed", path }),
    iconPath: vscode.ThemeIcon.File,
    command: { command: "anteroom.openFile", title: "Open Changes", arguments: [{ root, id, digest, path }] },
  };
}

/** A run that has changed nothing yet. */
function isPlaceholder({ state, live, hasLeftOut }: Transaction): boolean {
  return state === "empty" && live && !hasLeftOut;
}
