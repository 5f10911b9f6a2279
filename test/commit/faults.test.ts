import { isDeepStrictEqual } from "node:util";
import { describe, expect, test } from "vitest";
import { messageOf } from "../../src/model/errors";
import { recoverWorkspace } from "../../src/routes/recovery";
import { type Call, callsOf, failing, intercepting, isWrite, takesSpace } from "./support/door";
import { Machine, ROOT } from "./support/machine";
import { COMMIT, EVERY_CHANGE, ODD_FILE_SYSTEMS, sideOf, stageScenario } from "./support/scenarios";

const anyCall = () => true;
const noCall = () => false;
const writesWorkspace = (call: Call) => isWrite(call) && call.path.startsWith(ROOT);

const FAULTS = [
  { name: "EIO once", code: "EIO", hits: anyCall, later: noCall },
  // Dying at a read leaves the same disk as dying at the next write.
  { name: "EIO from then on", code: "EIO", hits: isWrite, later: anyCall },
  { name: "ENOSPC once", code: "ENOSPC", hits: takesSpace, later: noCall },
  { name: "ENOSPC from then on", code: "ENOSPC", hits: takesSpace, later: takesSpace },
  { name: "EACCES in the workspace once", code: "EACCES", hits: writesWorkspace, later: noCall },
  {
    name: "EACCES in the workspace from then on",
    code: "EACCES",
    hits: writesWorkspace,
    later: writesWorkspace,
  },
];

const nameOf = ({ index, method, path }: Call) => `call ${index}, ${method} ${path}`;

describe.each([...EVERY_CHANGE, ...ODD_FILE_SYSTEMS.slice(2, 3)])(
  "$name",
  { timeout: 300_000 },
  (scenario) => {
    test.each(FAULTS)("is all or nothing with $name, at every call", async ({ code, hits, later }) => {
      const { ready, act } = await stageScenario(scenario);
      const healthy = Machine.from(ready);
      const sides = new Set<string>();
      for (const at of (await callsOf(() => act(healthy))).filter(hits)) {
        const machine = Machine.from(ready);
        const isChosen = (call: Call) => call.index === at.index || (call.index > at.index && later(call));
        const failure = await intercepting(failing(code, isChosen), () => act(machine)).then(
          () => undefined,
          messageOf,
        );
        // A workspace may be left half written only by a failure that says so.
        const tree = machine.tree();
        const isWhole = [scenario.before, scenario.after].some((side) => isDeepStrictEqual(side, tree));
        if (!isWhole) expect(failure, nameOf(at)).toContain("anteroom recover");

        // In the same process, so a claim that the failure left behind would block this.
        await machine.workspace.write(() => undefined);
        const side = sideOf(scenario, machine.workspace, nameOf(at));
        sides.add(side);
        if (failure === undefined || failure.includes("were written")) expect(side, nameOf(at)).toBe("after");
        if (/nothing was written/i.test(failure ?? "")) expect(side, nameOf(at)).toBe("before");
        if (side === "after" || code !== "ENOSPC" || later !== noCall) continue;
        await act(machine);
        expect(sideOf(scenario, machine.workspace, `a retry after ${nameOf(at)}`)).toBe("after");
      }
      expect(sides).toEqual(new Set(["before", "after"]));
    });

    test.each(["before", "after"])("recovers to %s although any call of the recovery fails", async (side) => {
      const { ready, act } = await stageScenario(scenario);
      const machine = Machine.from(ready);
      const kills = await machine.killsDuring(() => act(machine));
      const commitPoint = kills.findIndex(({ before }) => before.path.endsWith("roll-forward.json"));
      const { memory } = kills[side === "before" ? commitPoint : commitPoint + 1] as (typeof kills)[number];

      const healthy = Machine.from(memory);
      for (const at of await callsOf(() => recoverWorkspace(healthy.workspace))) {
        const { workspace } = Machine.from(memory);
        const fault = failing("EIO", ({ index }) => index === at.index);
        await intercepting(fault, () => recoverWorkspace(workspace)).catch(messageOf);
        await recoverWorkspace(workspace);
        expect(sideOf(scenario, workspace, nameOf(at))).toBe(side);
      }
    });
  },
);

test("a disk that fills up while the new versions are written needs no recovery", async () => {
  const { ready, act } = await stageScenario(COMMIT);
  const machine = Machine.from(ready);
  let staged = 0;
  const isFull = ({ method, path }: Call) => method === "create" && path.endsWith(".new") && ++staged > 1;
  await expect(intercepting(failing("ENOSPC", isFull), () => act(machine))).rejects.toThrow(
    /^Nothing was written: ENOSPC/,
  );
  expect(sideOf(COMMIT, machine.workspace, "at once")).toBe("before");
});
