import { type ChildProcessWithoutNullStreams, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { promisify } from "node:util";
import { type BrowserContextOptions, chromium as playwright } from "playwright-core";
import { assertOffline } from "../../support/offline";
import { type Home, makeFolder, makeHome } from "../../support/offline-home";
import { CHECKOUT, chromium, codeServer } from "../../support/tools";
import { makeProfile } from "./profile";
import { EditorWindow } from "./window";

export interface EditorOptions {
  /** By default, a new one. Set up agents in it, and add to its `env`, before the editor starts. */
  home?: Home;
  /** The packages to install. By default, what `npm run package` wrote. */
  vsix?: string[];
  settings?: object;
  /** Whether the editor asks before it trusts a folder. */
  askForTrust?: boolean;
}

const SERVE =
  "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-proxy";

/** Starts code-server and a browser. They are slow to start, so share them between a file's tests. */
export async function startEditor(options: EditorOptions = {}) {
  assertOffline();
  const { home = makeHome(), vsix = [join(CHECKOUT, "anteroom.vsix")] } = options;
  const [program, ...args] = [...codeServer(), ...makeProfile(home, options.settings)];
  // VSCODE_CLI stops the editor from taking its environment from a login shell.
  const env = { ...home.env, EXTENSIONS_GALLERY: "{}", VSCODE_CLI: "1" };
  if (vsix.length > 0) {
    await promisify(execFile)(program, [...args, ...vsix.flatMap((file) => ["--install-extension", file])], {
      env,
    });
  }

  const trust = options.askForTrust ? [] : ["--disable-workspace-trust"];
  const server = spawn(program, [...args, ...SERVE.split(" "), ...trust], {
    env,
    cwd: home.path,
    detached: true,
  });
  const [url, browser] = await Promise.all([
    addressOf(server),
    playwright.launch({ executablePath: chromium() }),
  ]);
  async function newContext(storageState?: BrowserContextOptions["storageState"]) {
    const permissions = ["clipboard-read", "clipboard-write"];
    const context = await browser.newContext({
      viewport: { width: 1440, height: 900 },
      permissions,
      storageState,
    });
    context.setDefaultTimeout(60_000);
    return context;
  }
  const context = await newContext();

  async function close() {
    await browser.close();
    if (!server.pid || server.exitCode !== null || server.signalCode !== null) return;
    process.kill(-server.pid, "SIGKILL");
    await once(server, "exit");
  }

  return {
    home,
    url,
    context,

    /** Opens a new window on a folder, or on several as a multi-root workspace. */
    async open(folders: string | string[]) {
      // In one context, which shares a service worker, a webview sometimes stayed blank once the other window
      // had closed. So a later window gets its own, with a copy of the storage that holds the secrets.
      const own = context.pages().length === 0 ? context : await newContext(await context.storageState());
      const window = new EditorWindow(await own.newPage());
      await window.page.goto(`${url}?${queryFor(folders)}`);
      await window.ready();
      return window;
    },

    close,
    [Symbol.asyncDispose]: close,
  };
}

export type Editor = Awaited<ReturnType<typeof startEditor>>;

/** A folder, or a new workspace file that lists several. */
export function workspacePath(folders: string | string[]) {
  if (typeof folders === "string") return folders;
  const name = "roots.code-workspace";
  return join(makeFolder({ [name]: { folders: folders.map((path) => ({ path })) } }), name);
}

export function queryFor(folders: string | string[]) {
  return `${typeof folders === "string" ? "folder" : "workspace"}=${encodeURIComponent(workspacePath(folders))}`;
}

function addressOf(server: ChildProcessWithoutNullStreams) {
  return new Promise<string>((resolve, reject) => {
    let log = "";
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (chunk) => {
        log += chunk;
        const url = /HTTP server listening on (\S+)\s/.exec(log)?.[1];
        if (url) resolve(url);
      });
    }
    server.on("error", reject).on("exit", () => reject(new Error(`code-server ended:\n${log}`)));
  });
}
