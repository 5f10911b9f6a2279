import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { skipSyncs, useRealDisk } from "../commit/support/door";
import { FILES, type Move, World } from "./world";

const RUNS = Number(process.env.RUNS ?? 12);

const weights: Record<Move["verb"], number> = {
  type: 2,
  switchBranch: 2,
  visitTwin: 2,
  stage: 5,
  reword: 1,
  rename: 1,
  run: 2,
  continue: 2,
  rewind: 2,
  resolve: 2,
  include: 1,
  look: 1,
  untick: 4,
  tick: 1,
  edit: 2,
  commit: 3,
  commitAsSeen: 1,
  discard: 1,
  restore: 1,
  undo: 1,
};
const move = fc.record({
  verb: fc.oneof(
    ...Object.entries(weights).map(([verb, weight]) => ({
      weight,
      arbitrary: fc.constant(verb as Move["verb"]),
    })),
  ),
  file: fc.constantFrom(...FILES),
  pick: fc.nat(1000),
});

/** A conflict and a restore take several moves to set up, so few random series have them. */
const RARE_MOVES = (["run", "discard", "restore", "type", "resolve", "look", "commitAsSeen"] as const).map(
  (verb): Move => ({ verb, file: "dir/new", pick: 0 }),
);

test("any interleaving of a user, agents and a reviewer loses nothing, and lands only what was ticked", async () => {
  skipSyncs();
  onTestFinished(useRealDisk);
  const done = new Set<string>();
  await fc.assert(
    fc.asyncProperty(fc.array(move, { minLength: 4, maxLength: 30, size: "max" }), async (moves) => {
      await using world = new World();
      for (const each of moves) if (await world.play(each)) done.add(each.verb);
      await world.expectNoEditLost();
    }),
    { numRuns: RUNS, examples: [[RARE_MOVES]] },
  );
  expect([...done].sort()).toEqual(Object.keys(weights).sort());
});
