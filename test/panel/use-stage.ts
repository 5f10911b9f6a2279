import type { Locator, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import type { Workspace } from "../../src/engine/workspace";
import type { HostMessage } from "../../src/model/panel-messages";
import { EngineHost } from "./engine-host";
import type { Proposal } from "./proposal";
import { startStage, type View } from "./stage";
import { StandInHost } from "./stand-in-host";

type Stage = Awaited<ReturnType<typeof startStage>>;

/** Gives a file's tests a way to open the panel. A script error or a breach of the policy fails the test. */
function usePanels(): Stage["open"] {
  let stage: Stage;
  const opened: Awaited<ReturnType<Stage["open"]>>[] = [];
  beforeAll(async () => {
    stage = await startStage();
  });
  afterAll(() => stage.stop());
  afterEach(async () => {
    const panels = opened.splice(0);
    for (const { page } of panels) await page.close();
    expect(panels.flatMap(({ errors }) => errors)).toEqual([]);
  });
  return async (hostOf, view) => {
    const panel = await stage.open(hostOf, view);
    opened.push(panel);
    return panel;
  };
}

/** Opens the panel on a review that the test makes up. */
export function useStage() {
  const open = usePanels();
  return (first?: Proposal | HostMessage, view?: View) =>
    open((page) => {
      const host = new StandInHost(page);
      if (first) host.prepare(first);
      return host;
    }, view);
}

/** Opens the panel, as a new tab, on a transaction in a real store. */
export function useEngineStage() {
  const open = usePanels();
  return (workspace: Workspace, id: string, view?: View) =>
    open((page) => new EngineHost(page, workspace, id), view);
}

export function textOf(locator: Locator) {
  return expect.poll(() => locator.innerText());
}

/** Whether the element is what a click at its middle would hit: on screen, and under nothing. */
export function inView(locator: Locator) {
  return expect.poll(() =>
    locator.evaluate((element) => {
      const { x, y, width, height } = element.getClientRects()[0];
      return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }),
  );
}

export function showTab(page: Page, name: string) {
  return page.getByRole("tab", { name }).click();
}
