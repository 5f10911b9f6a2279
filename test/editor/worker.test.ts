import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { writeLaunchers } from "../../src/agents/connect/launchers";
import { EngineApi } from "../../src/extension/worker/api";
import { editorNetwork } from "../../src/extension/worker/editor-fetch";
import { makeFolder, makeHome } from "../support/offline-home";

test("a folder opens even if the launchers cannot be renewed, and the user is told", async () => {
  const { ANTEROOM_HOME } = makeHome().env;
  vi.stubEnv("ANTEROOM_HOME", ANTEROOM_HOME);
  writeLaunchers(ANTEROOM_HOME, makeFolder({}, "earlier-version"));
  chmodSync(join(ANTEROOM_HOME, "bin"), 0o500);
  const editor = {
    snapshotChanged: vi.fn(),
    reviewsChanged() {},
    notify: vi.fn(),
    logError() {},
    ...editorNetwork(),
    progress() {},
  };
  const api = new EngineApi(() => editor);
  onTestFinished(() => api.closeAll());

  const root = makeFolder();
  await api.open(root);
  expect(api.settings(root)["jev.mode"]).toBe("off");
  expect(editor.notify).toHaveBeenCalledWith(expect.stringMatching(/could not be renewed.*EACCES/));
});
