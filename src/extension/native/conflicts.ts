import * as vscode from "vscode";
import type { WorkspacePath } from "../../model/paths";
import type { EngineProcess } from "../engine-process";
import type { ReviewRef } from "../folders";
import { asText } from "../messages";
import { uriOf } from "./proposal-uri";

export async function resolveConflict(
  engine: EngineProcess,
  ref: ReviewRef,
  path: WorkspacePath,
): Promise<string | undefined> {
  const { root, id } = ref;
  const { inWorkspace, marked } = await engine.api.viewConflict(root, ref, path);
  const ways = [
    {
      label: "Edit Both Versions",
      detail: "Open them between conflict markers. Saving resolves the conflict.",
    },
    {
      label: "Keep the Workspace's Version",
      detail: marked
        ? "Your lines win where the two clash. The agent's other changes stay."
        : "Drop the agent's change to this file.",
      side: "workspace",
    },
    {
      label: "Take the Proposed Version",
      detail: marked
        ? "The agent's lines win where the two clash. Your other changes stay."
        : "On commit, it replaces the whole file.",
      side: "proposal",
    },
  ] as const;
  const way = await vscode.window.showQuickPick(marked ? ways : ways.slice(1), {
    title: asText(`Resolve ${path}`),
  });
  if (!way) return undefined;
  if ("side" in way) {
    await engine.api.resolveConflict(root, ref, path, inWorkspace, way.side);
    return `Resolved the conflict in ${path}.`;
  }
  const document = await vscode.workspace.openTextDocument(uriOf({ root, id, side: "conflict", path }));
  const start = document.positionAt(Math.max(0, document.getText().search(/^<{7} /m)));
  await vscode.window.showTextDocument(document, {
    selection: new vscode.Range(start, start),
    preview: false,
  });
  return undefined;
}
