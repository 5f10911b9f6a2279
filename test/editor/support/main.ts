// `npm run test:editor`: installs what is missing, then runs the editor and panel suites with no network.
import { spawnSync } from "node:child_process";
import { installAgent } from "../../agents/support/install";
import { offline, runSuite, vitest } from "../../support/offline";
import { bubblewrap, chromium, codeServer } from "../../support/tools";
import { desktopVsCode, downloadDesktopVsCode } from "./desktop";

const args = process.argv.slice(2);
const EDITOR = "test/editor/vitest.config.mts";
const PANEL = "test/panel/vitest.config.mts";

runSuite(async () => {
  downloadDesktopVsCode();
  if (process.platform !== "linux" && desktopVsCode()) {
    // There is no network namespace here, and only the extension-host suite can do without one.
    const [program, ...rest] = vitest(EDITOR, "host.test", ...args);
    return spawnSync(program, rest, { stdio: "inherit" }).status ?? 1;
  }

  bubblewrap();
  const [server, entry] = codeServer();
  const programs = { chromium: chromium(), ...(entry ? {} : { "code-server": server }) };
  installAgent("claude");

  const display = desktopVsCode() ? ["xvfb-run", "--auto-servernum"] : [];
  const panel = () => offline(vitest(PANEL, ...args), programs);
  const editor = () => offline([...display, ...vitest(EDITOR, ...args)], programs);
  // Arguments are meant for one of the two: the panel suite if they name its folder.
  if (args.length > 0) return args.some((arg) => arg.includes("test/panel")) ? panel() : editor();
  return Math.max(await panel(), await editor());
});
