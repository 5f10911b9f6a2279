import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, extname } from "node:path";
import { build } from "esbuild";
import { type Page, chromium as playwright } from "playwright-core";
import { chromium } from "../support/tools";
import type { TestHost } from "./test-host";
import { type Theme, themeCss } from "./themes";

const POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src data:";
const TYPES: Record<string, string> = { ".js": "text/javascript", ".css": "text/css", ".ttf": "font/ttf" };

const pageOf = (theme: string) => `<!doctype html>
<html lang="en" data-theme="${theme}"><meta charset="utf-8"><title>Review</title>
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<link rel="stylesheet" href="themes.css"><link rel="stylesheet" href="webview.css">
<body><div id="root"></div><script src="webview.js"></script></body></html>`;

// What the editor gives a webview. Session storage outlives a reload, as the editor's state does.
const EDITOR_API = `
window.acquireVsCodeApi = () => ({
  postMessage: (message) =>
    toHost(JSON.stringify(message)).then((reply) => reply && window.postMessage(new TextEncoder().encode(reply), "*")),
  getState: () => JSON.parse(sessionStorage.state ?? "null") ?? undefined,
  setState: (state) => { sessionStorage.state = JSON.stringify(state); },
});
addEventListener("securitypolicyviolation", (event) => console.error("Blocked: " + event.violatedDirective));`;

export interface View {
  theme?: Theme;
  width?: number;
  height?: number;
}

/** What the editor leaves to the panel on a screen of 1366 by 768, with its side bar open. */
export const LAPTOP: View = { width: 1018, height: 630 };

/** Builds the panel, serves it on loopback under the editor's policy, and starts a browser. */
export async function startStage() {
  const { outputFiles } = await build({
    entryPoints: { webview: "src/webview/main.tsx" },
    bundle: true,
    minify: true,
    target: "es2022",
    loader: { ".ttf": "file" },
    outdir: "unwritten",
    write: false,
  });
  const files = new Map<string, Uint8Array | string>(
    outputFiles.map(({ path, contents }) => [basename(path), contents]),
  );
  files.set("themes.css", themeCss());
  const server = createServer((request, response) => {
    const name = basename(new URL(request.url ?? "", "http://127.0.0.1").pathname);
    response.setHeader("Content-Type", TYPES[extname(name)] ?? "text/html");
    response.end(files.get(name) ?? pageOf(name));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const browser = await playwright.launch({
    executablePath: chromium(),
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });

  async function open<Host extends TestHost>(
    hostOf: (page: Page) => Host,
    { theme = "dark", width = 1100, height = 800 }: View = {},
  ) {
    const page = await browser.newPage({ viewport: { width, height } });
    page.setDefaultTimeout(20_000);
    const host = hostOf(page);
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    await page.exposeFunction("toHost", (json: string) => host.receive(json));
    await page.addInitScript(EDITOR_API);
    await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/${theme}`);
    return {
      page,
      host,
      errors,
      button: (name: string | RegExp) => page.getByRole("button", { name, exact: true }),
      checkbox: (name: string) => page.getByRole("checkbox", { name, exact: true }),
      region: (name: string) => page.getByRole("region", { name, exact: true }),
    };
  }

  async function stop() {
    await browser.close();
    server.close();
  }

  return { open, stop };
}
