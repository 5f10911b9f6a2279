import { join } from "node:path";
import * as vscode from "vscode";
import { AnteroomError, messageOf } from "../model/errors";
import { nameOf } from "../model/paths";
import { listSome } from "../model/text";
import { checkFormat, locateStateFolder } from "../store/state-folder";
import { UnsavedBuffers } from "../store/unsaved-buffers";
import type { EngineProcess } from "./engine-process";
import type { Folders } from "./folders";
import { confirm, showError } from "./messages";
import { addressOf, PROPOSAL_SCHEME } from "./native/proposal-uri";
import { Owner } from "./owner";

export type Editable = vscode.TextDocument | vscode.NotebookDocument;

function dirtyDocuments(): Editable[] {
  const { textDocuments, notebookDocuments } = vscode.workspace;
  return [...textDocuments, ...notebookDocuments].filter(({ isDirty }) => isDirty);
}

/** Those on disk. A proposal's documents have the same paths. */
export function dirtyFiles(): Editable[] {
  return dirtyDocuments().filter(({ uri }) => uri.scheme === "file");
}

/** Has the user save what they have typed into a review's files, as the engine knows nothing of it until then. */
export async function saveCorrections(folders: Folders, id: string): Promise<"none" | "saved" | "refused"> {
  const uris = dirtyUris(PROPOSAL_SCHEME).filter((uri) => folders.restOf(addressOf(uri)?.id ?? "") === id);
  if (uris.length === 0) return "none";
  const open = dirtyDocuments();
  const documents = await Promise.all(
    uris.map(
      (uri) => open.find((each) => `${each.uri}` === `${uri}`) ?? vscode.workspace.openTextDocument(uri),
    ),
  );
  const why = "Your edits to the proposal are not saved, so they would be left out.";
  return (await offerToSave(documents, why)) ? "saved" : "refused";
}

export async function offerToSave(documents: readonly Editable[], why: string): Promise<boolean> {
  const names = listSome(documents.map(({ uri }) => nameOf(uri.path)));
  if (!(await confirm(`Save your changes to ${names} first?`, [why], "Save"))) return false;
  for (const document of documents) {
    if (document.isDirty && !(await document.save()))
      throw new AnteroomError(
        "failed",
        `${nameOf(document.uri.path)} could not be saved, so nothing was done.`,
      );
  }
  return true;
}

/** Tells every commit, in any process, which files have unsaved changes here. It never waits for the worker. */
export class UnsavedPublisher extends Owner {
  private buffers: UnsavedBuffers | undefined;
  private published = "";

  constructor(
    private readonly engine: EngineProcess,
    private readonly folders: Folders,
  ) {
    super();
    const { workspace, window } = vscode;
    const events: vscode.Event<unknown>[] = [
      workspace.onDidChangeTextDocument,
      workspace.onDidOpenTextDocument,
      workspace.onDidSaveTextDocument,
      workspace.onDidCloseTextDocument,
      workspace.onDidChangeNotebookDocument,
      workspace.onDidSaveNotebookDocument,
      workspace.onDidCloseNotebookDocument,
      window.tabGroups.onDidChangeTabs,
      folders.onDidChange,
    ];
    for (const event of events) this.own(event(() => this.publish()));
    this.onDispose(() => this.buffers?.[Symbol.dispose]());
    this.publish();
  }

  private publish(): void {
    const held = new Set(this.folders.list("held").map(({ id }) => id));
    // A correction counts as an unsaved change of the real file, or Jev or the command line would commit without it.
    const corrected = dirtyUris(PROPOSAL_SCHEME).flatMap((uri) => {
      const address = addressOf(uri);
      return address && held.has(this.folders.restOf(address.id)) ? join(address.root, address.path) : [];
    });
    const paths = [...dirtyUris("file").map(({ fsPath }) => fsPath), ...corrected].sort();
    if (paths.join("\0") === this.published) return;
    this.published = paths.join("\0");
    try {
      this.buffers ??= openBuffers();
      this.buffers.publish(paths);
    } catch (error) {
      this.engine.logError(error);
      if (this.folders.list("held").length > 0)
        showError(`Save your files before you commit, as Anteroom cannot note them: ${messageOf(error)}`);
    }
    if (this.folders.list("held").length > 0) this.engine.api.advanceAgain().catch(this.engine.logError);
  }
}

function openBuffers(): UnsavedBuffers {
  const stateFolder = locateStateFolder();
  checkFormat(stateFolder);
  return new UnsavedBuffers(stateFolder);
}

/** Tabs count too: a custom editor has no document, and neither has a restored tab that is yet to be shown. */
function dirtyUris(scheme: string): vscode.Uri[] {
  const inTabs = vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .flatMap(({ isDirty, input }) => {
      const uri = input instanceof Object && (Reflect.get(input, "modified") ?? Reflect.get(input, "uri"));
      return isDirty && uri instanceof vscode.Uri ? uri : [];
    });
  const uris = [...dirtyDocuments().map(({ uri }) => uri), ...inTabs].filter((uri) => uri.scheme === scheme);
  return [...new Map(uris.map((uri) => [`${uri}`, uri])).values()];
}
