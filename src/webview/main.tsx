import "./no-eval";
import "@vscode/codicons/dist/codicon.css";
import "./styles/base.css";
import "./styles/review.css";
import "./styles/overview.css";
import "./styles/changes.css";
import "./styles/ledger.css";
import { render } from "preact";
import { App } from "./app";
import { Host, type WebviewApi } from "./host";
import { Memory } from "./memory";

declare function acquireVsCodeApi(): WebviewApi;

const api = acquireVsCodeApi();
const root = document.getElementById("root");
if (root) render(<App host={new Host(api)} memory={new Memory(api)} />, root);
