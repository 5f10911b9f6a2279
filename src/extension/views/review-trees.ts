import * as vscode from "vscode";
import type { Standing } from "../../engine/standing";
import { parentOf } from "../../model/paths";
import { isRestorable, isWaiting, type State } from "../../model/states";
import { count, shorten } from "../../model/text";
import type { Transaction } from "../../model/transaction";
import { type Group, labelsFor, rowsFor } from "../file-groups";
import type { Folders, ReviewRef, WithRoot } from "../folders";
import { asText, sizeOf, titleOf } from "../messages";
import { uriOf } from "../native/proposal-uri";
import { Owner } from "../owner";
import type { ListedFile } from "../worker/snapshot";
import { type Remark, remarksOn } from "./remarks";

interface Look {
  word: string;
  icon: string;
  color?: string;
}

const STATES: Record<State, Look> = {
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
type Row = WithRoot & { files?: ListedFile[]; standing?: Standing };
type Node = Row | (ReviewRef & ({ file: ListedFile; label: string } | { group: Group<ListedFile> } | Remark));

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
      getChildren: (node): Node[] => (node ? this.nodesUnder(node) : rows()),
      getTreeItem: (node): vscode.TreeItem => {
        if ("remark" in node) return remarkItem(node);
        if ("group" in node) return groupItem(node, node.group);
        return "file" in node ? fileItem(node, node.file, node.label) : this.rowItem(node);
      },
    };
    return this.own(vscode.window.createTreeView(id, { treeDataProvider }));
  }

  private nodesUnder(node: Node): Node[] {
    const ref = { root: node.root, id: node.id, digest: node.digest };
    const files = "group" in node ? node.group.files : ("files" in node && node.files) || [];
    const labelOf = labelsFor(files);
    const remarks = "state" in node ? remarksOn(node, node.standing, this.folders.list("held")) : [];
    return [
      ...remarks,
      ...rowsFor(files).map((row) =>
        "path" in row ? { file: row, label: labelOf(row.path) } : { group: row },
      ),
    ].map((each) => ({ ...ref, ...each }));
  }

  private rowItem(row: Row): vscode.TreeItem {
    const { root, id, state, agent, stats, branch, request, updatedAt, files } = row;
    const { word, icon, color } = lookOf(row);
    const folder = this.folders.all.length > 1 ? [this.folders.find(root)?.name] : [];
    const remarks = files ? remarksOn(row, row.standing, this.folders.list("held")) : [];
    // The row may be closed, or too narrow for its words.
    const badge = (state === "pending" && remarks.find(({ isTrouble }) => isTrouble)) || { icon, color };
    const where = isPlaceholder(row) ? [] : [agent, row.elsewhere === undefined && branch];
    const facts = `${agent}, ${word}, ${sizeOf(stats)}, ${new Date(updatedAt).toLocaleString()}, ${id}`;
    return {
      // The editor remembers a row as folded from when it had no files.
      id: `${root} ${id} ${files ? "held" : "bare"}`,
      label: asText(isPlaceholder(row) ? `Guarding ${agent}` : titleOf(row)),
      description: asText([word, ...where, ...folder].filter(Boolean).join(" · ")),
      tooltip: [
        ...shorten(request?.text ?? "", 500).split(/\r?\n/),
        ...remarks.map(({ remark }) => remark),
        facts,
      ]
        .filter(Boolean)
        .map(asText)
        .join("\n"),
      iconPath: iconOf(badge),
      contextValue: files ? "held" : isRestorable(state) ? "restorable" : state,
      collapsibleState: files
        ? vscode.TreeItemCollapsibleState.Expanded
        : vscode.TreeItemCollapsibleState.None,
      command: openReview(row),
    };
  }
}

/** What the user most needs to know of a review, which for one that waits may be more than its state. */
function lookOf({ state, branch, elsewhere, awaitsAgent }: Transaction): Look {
  if (!isWaiting(state)) return STATES[state];
  if (elsewhere !== undefined) return { word: `made on ${branch ?? "a detached HEAD"}`, icon: "git-branch" };
  return state === "pending" && awaitsAgent ? { word: "changes requested", icon: "comment" } : STATES[state];
}

function iconOf({ icon, color }: Omit<Look, "word">): vscode.ThemeIcon {
  return new vscode.ThemeIcon(icon, color ? new vscode.ThemeColor(color) : undefined);
}

function openReview({ root, id, digest }: ReviewRef): vscode.Command {
  return { command: "anteroom.openReview", title: "Open Review", arguments: [{ root, id, digest }] };
}

function remarkItem(node: ReviewRef & Remark): vscode.TreeItem {
  return { label: asText(node.remark), iconPath: iconOf(node), command: openReview(node) };
}

function groupItem({ root, id }: ReviewRef, { label, files }: Group<ListedFile>): vscode.TreeItem {
  return {
    id: `${root} ${id} group ${label}`,
    label: asText(label),
    description: count(files.length, "file"),
    iconPath: new vscode.ThemeIcon("folder"),
    collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
  };
}

function fileItem(
  { root, id, digest }: ReviewRef,
  { path, from, kind }: ListedFile,
  label: string,
): vscode.TreeItem {
  return {
    id: `${root} ${id} ${path}`,
    label: asText(label),
    description: asText([label !== path && parentOf(path), KINDS[kind]].filter(Boolean).join(" · ")),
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
