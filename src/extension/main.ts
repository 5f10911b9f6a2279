import * as vscode from "vscode";
import { ChatTools } from "./agents/chat-tools";
import { Connector } from "./agents/connector";
import { type AnteroomApi, publicApi } from "./agents/public-api";
import { type Parts, registerCommands } from "./commands";
import { Decisions } from "./decisions";
import { EngineProcess } from "./engine-process";
import { Folders } from "./folders";
import { Jev } from "./jev";
import { Comments } from "./native/comments";
import { Diagnostics } from "./native/diagnostics";
import { MergeEditor } from "./native/merge-editor";
import { ProposalFiles } from "./native/proposal-files";
import { Reports } from "./native/reports";
import { Owner } from "./owner";
import { perform } from "./panel/perform";
import { ReviewPanel } from "./panel/review-panel";
import { Sample } from "./sample";
import { Terminals } from "./terminals/terminals";
import { UnsavedPublisher } from "./unsaved";
import { Badges } from "./views/badges";
import { Notifications } from "./views/notifications";
import { Questions } from "./views/questions";
import { ReviewTrees } from "./views/review-trees";
import { StatusBar } from "./views/status-bar";

/** Only wires the parts together. It waits for nothing, and the engine's work happens in its own process. */
export function activate(context: vscode.ExtensionContext): AnteroomApi {
  const all = new Owner();
  context.subscriptions.push(all);

  const log = all.own(vscode.window.createOutputChannel("Anteroom", { log: true }));
  const engine = all.own(new EngineProcess(context.asAbsolutePath("dist/worker.js"), log));
  const folders = all.own(new Folders(engine));
  all.own(new UnsavedPublisher(engine, folders));

  const storage = context.storageUri ?? context.globalStorageUri;
  const reports = all.own(new Reports());
  const comments = all.own(new Comments(context.workspaceState, engine, folders));
  const terminals = all.own(new Terminals(context, engine, folders));
  const parts: Parts = {
    log,
    engine,
    folders,
    reports,
    mergeEditor: all.own(new MergeEditor(storage, engine)),
    decisions: new Decisions(engine, folders, comments.unfinished, terminals),
    sample: new Sample(context, engine, folders),
    connector: new Connector(context.globalState, engine, folders, reports),
    jev: all.own(new Jev(context.secrets, engine, reports)),
    terminals,
    panel: all.own(new ReviewPanel(context, engine, folders, (action, root) => perform(parts, action, root))),
  };
  all.own(registerCommands(parts));

  all.own(new ProposalFiles(storage, engine, folders));
  all.own(new Diagnostics(engine));
  all.own(new StatusBar(folders));
  all.own(new ReviewTrees(folders));
  all.own(new Badges(folders));
  all.own(new Notifications(folders, log));
  all.own(new Questions(engine, folders));
  all.own(new ChatTools(context, engine, folders));

  openRequestedReview(parts).catch(engine.logError);
  parts.connector.offerOnFirstUse().catch(engine.logError);
  return publicApi(engine, folders);
}

/** `npm start` leaves word that the window which it opens should show the waiting review. */
async function openRequestedReview({ engine, folders, panel }: Parts): Promise<void> {
  await folders.ready;
  for (const { root, refusal } of folders.all) {
    if (!refusal && (await engine.api.takeOpenReviewMarker(root)))
      panel.show(folders.waiting.findLast((record) => record.root === root));
  }
}
