import type { Locator } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { startStage } from "./stage";

type Stage = Awaited<ReturnType<typeof startStage>>;

/** Gives a file's tests a way to open the panel. A script error or a breach of the policy fails the test. */
export function useStage(): Stage["open"] {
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
  return async (...options) => {
    const panel = await stage.open(...options);
    opened.push(panel);
    return panel;
  };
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
