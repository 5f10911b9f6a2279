import * as vscode from "vscode";
import { count, HIDDEN_ARE_READABLE, listSome } from "../../model/text";
import type { Folders } from "../folders";
import { asText, titleOf } from "../messages";
import { Owner } from "../owner";
import { ANSWER_COMMAND } from "./questions";

interface Status {
  icon: string;
  /** Always our own words. */
  text: string;
  /** Plain lines. */
  tooltip: string[];
  command: string;
  isAlarm?: boolean;
}

/** The guard indicator. */
export class StatusBar extends Owner {
  private readonly item = this.own(
    vscode.window.createStatusBarItem("guard", vscode.StatusBarAlignment.Left),
  );

  constructor(private readonly folders: Folders) {
    super();
    this.item.name = "Anteroom";
    this.own(folders.onDidChange(() => this.update()));
  }

  private update(): void {
    const { item, folders } = this;
    const { icon, text, tooltip, command, isAlarm } = statusOf(folders);
    item.text = `$(${icon}) ${text}`;
    item.tooltip = tooltip.map(asText).join("\n");
    item.command = command;
    item.accessibilityInformation = { label: `Anteroom: ${text}`, role: "button" };
    item.backgroundColor = isAlarm ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    if (folders.all.length > 0) item.show();
    else item.hide();
  }
}

function statusOf(folders: Folders): Status {
  const [question] = folders.all.flatMap(({ snapshot }) => snapshot?.questions ?? []);
  if (question) {
    const tooltip = [`${question.agent} waits for your answer. Click to give it.`, question.reason];
    return { icon: "question", text: "Allow a command?", tooltip, command: ANSWER_COMMAND, isAlarm: true };
  }
  const { waiting } = folders;
  const guard = guardOf(folders);
  const problems = folders.all.flatMap(({ snapshot }) => snapshot?.problems ?? []);
  // Work that waits on another branch is no reason for alarm on this one.
  const stuck = waiting.filter(({ state, elsewhere }) => state !== "pending" && elsewhere === undefined);
  const lines = waiting.slice(0, 5).map((record) => `${record.agent}: ${titleOf(record)}`);
  if (problems.length > 0 || stuck.length > 0) {
    const blocked = `${count(stuck.length, "review")} cannot be committed whole, for a conflict or a rule.`;
    return {
      icon: "warning",
      text: waiting.length > 0 ? `${waiting.length} waiting, needs attention` : "Needs attention",
      tooltip: [...problems.slice(0, 5), ...(stuck.length > 0 ? [blocked] : []), ...lines],
      command: waiting.length > 0 ? "anteroom.openReview" : "anteroom.showOverview",
      isAlarm: true,
    };
  }
  if (waiting.length === 0) return guard;
  return {
    icon: "inbox",
    text: `${waiting.length} waiting`,
    tooltip: [
      "Anteroom holds changes for your review. Click to open them.",
      ...lines,
      ...(folders.list("runs").length > 0 ? guard.tooltip : []),
    ],
    command: "anteroom.openReview",
    isAlarm: true,
  };
}

function guardOf(folders: Folders): Status {
  const runs = folders.list("runs");
  if (runs.length === 0) return withoutRuns(folders);
  const holding = `Anteroom holds the edits of ${listSome(runs.map(({ agent }) => agent))} until you commit them.`;
  const command = "anteroom.openReview";
  const readable = runs.every(({ route }) => route.isolation === "mount") ? [] : hiddenCaveat(folders);
  if (runs.every(({ route }) => route.enforced))
    return {
      icon: "workspace-trusted",
      text: "Guarding",
      tooltip: [holding, "This is enforced: the agent cannot write the workspace.", ...readable],
      command,
    };
  const caveat = "The agent works in a copy, so a write to the workspace's absolute path is not held.";
  const why = '"Anteroom: Check This Machine" says why.';
  return {
    icon: "workspace-unknown",
    text: "Weaker guard",
    tooltip: [holding, caveat, ...readable, why],
    command,
  };
}

function hiddenCaveat(folders: Folders): string[] {
  return folders.all.some(({ snapshot }) => snapshot?.hidesFiles) ? [`${HIDDEN_ARE_READABLE}.`] : [];
}

/** Hooks count only once they have really reported in. */
function withoutRuns(folders: Folders): Status {
  const connections = folders.all.flatMap(({ snapshot }) => snapshot?.connections ?? []);
  const reporting = connections.filter(({ state }) => state === "reporting").map(({ title }) => title);
  const unheard = connections.flatMap(({ state, title, advice }) =>
    state === "unheard" ? [`${title} has not reported in. ${advice}`] : [],
  );
  if (reporting.length > 0) {
    const holding = `Anteroom holds the edit calls of ${listSome(reporting)}. What shell commands write is not held.`;
    return {
      icon: "workspace-unknown",
      text: "Weaker guard",
      tooltip: [holding, ...hiddenCaveat(folders), ...unheard],
      command: "anteroom.openReview",
    };
  }
  const refusals = folders.all.flatMap(({ refusal }) => refusal ?? []);
  const tooltip = ["Anteroom is guarding no agent. Click to start one.", ...unheard, ...refusals];
  return { icon: "shield", text: "Not guarding", tooltip, command: "anteroom.startAgent" };
}
