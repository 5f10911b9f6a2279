import * as vscode from "vscode";
import type { Finding, Severity } from "../../model/finding";
import { printable } from "../../model/text";
import type { EngineProcess } from "../engine-process";
import { Owner } from "../owner";
import { addressOf, PROPOSAL_SCHEME } from "./proposal-uri";

const SEVERITIES: Record<Severity, vscode.DiagnosticSeverity> = {
  deny: vscode.DiagnosticSeverity.Error,
  warn: vscode.DiagnosticSeverity.Warning,
  note: vscode.DiagnosticSeverity.Information,
};

/** Shows the rules' findings in the files of a proposal that are open. */
export class Diagnostics extends Owner {
  private readonly collection = this.own(vscode.languages.createDiagnosticCollection("anteroom"));

  constructor(private readonly engine: EngineProcess) {
    super();
    const { workspace } = vscode;
    this.own(workspace.onDidOpenTextDocument((document) => this.update([document])));
    this.own(engine.onDidChangeReviews(() => this.update(workspace.textDocuments)));
    this.own(
      workspace.onDidCloseTextDocument(({ uri }) => {
        if (uri.scheme === PROPOSAL_SCHEME) this.collection.delete(uri);
      }),
    );
  }

  private update(documents: readonly vscode.TextDocument[]): void {
    for (const document of documents) {
      const address = addressOf(document.uri);
      if (!address || address.side === "conflict") continue;
      this.engine.api
        .findingsIn(address.root, address)
        .then((findings) => {
          if (!document.isClosed) this.collection.set(document.uri, findings.map(diagnosticOf));
        })
        .catch(this.engine.logError);
    }
  }
}

function diagnosticOf({ line = 1, message, severity, rule }: Finding): vscode.Diagnostic {
  // The editor cuts the range to the line's end.
  const range = new vscode.Range(line - 1, 0, line - 1, 10_000);
  const diagnostic = new vscode.Diagnostic(range, printable(message), SEVERITIES[severity]);
  return Object.assign(diagnostic, { source: "Anteroom", code: rule });
}
