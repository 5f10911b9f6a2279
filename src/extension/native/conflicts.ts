import * as vscode from "vscode";
import type { WorkspacePath } from "../../model/paths";
import type { Parts } from "../commands";
import type { ReviewRef } from "../folders";
import { asText } from "../messages";
import { pickOne } from "../quick-input";
import { uriOf } from "./proposal-uri";

export async function resolveConflict(
  { engine, mergeEditor }: Pick<Parts, "engine" | "mergeEditor">,
  ref: ReviewRef,
  path: WorkspacePath,
): Promise<string | undefined> {
  const { root, id } = ref;
  const view = await engine.api.viewConflict(root, ref, path);
  const { inWorkspace, marked } = view;
  const ways = [
    { label: "Open the Merge Editor", detail: "Choose between the two versions, clash by clash." },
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
  const way = await pickOne(marked ? ways : ways.filter((each) => "side" in each), {
    title: asText(`Resolve ${path}`),
  });
  if (!way) return undefined;
  if ("side" in way) {
    await engine.api.resolveConflict(root, ref, path, inWorkspace, way.side);
    return `Resolved the conflict in ${path}.`;
  }
  const address = { root, id, side: "conflict", path } as const;
  if (way === ways[0]) {
    await mergeEditor.open(address, view);
    return undefined;
  }
  const document = await vscode.workspace.openTextDocument(uriOf(address));
  const start = document.positionAt(Math.max(0, document.getText().search(/^<{7} /m)));
  await vscode.window.showTextDocument(document, {
    selection: new vscode.Range(start, start),
    preview: false,
  });
  return undefined;
}
