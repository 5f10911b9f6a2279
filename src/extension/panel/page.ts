import * as vscode from "vscode";

/** The page loads its own bundle and nothing else: no inline code, no network, no command links. */
export function loadPage(webview: vscode.Webview, bundles: vscode.Uri): void {
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [bundles] };
  const asset = (name: string): vscode.Uri => webview.asWebviewUri(vscode.Uri.joinPath(bundles, name));
  const own = webview.cspSource;
  webview.html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${own}; style-src ${own}; font-src ${own}; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Anteroom Review</title>
<link rel="stylesheet" href="${asset("webview.css")}">
</head>
<body><div id="root"></div><script src="${asset("webview.js")}"></script></body>
</html>`;
}
