import fc from "fast-check";
import { expect, test } from "vitest";
import { commit } from "../../src/engine/commit";
import { discard, restore } from "../../src/engine/decisions";
import { setUnticked } from "../../src/engine/marks";
import { reviewOf } from "../../src/engine/review";
import { refresh } from "../../src/engine/revise";
import { undo } from "../../src/engine/undo";
import { AnteroomError } from "../../src/model/errors";
import { ancestorsOf } from "../../src/model/paths";
import { Machine, ROOT } from "../commit/support/machine";
import { file, hold, lines, save, type Tree, withFolders } from "../commit/support/trees";

const text = fc
  .subarray([1, 14, 27, 40])
  .map((changed) => lines(Object.fromEntries(changed.map((line) => [line, "x"]))));
const entry = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.tuple(text, fc.constantFrom(0o644, 0o755, 0o600)).map(([text, mode]) => file(text, mode)),
  },
  fc.constantFrom("folder", "-> a", "-> b/a", file(""), file("\x00\xff")),
);
const path = fc
  .array(fc.constantFrom("a", "b", "a.b"), { minLength: 1, maxLength: 3 })
  .map((names) => names.join("/"));

/** Few names, so that two trees meet in every way. Whatever has something inside it is a folder. */
const tree = fc.dictionary(path, entry, { maxKeys: 6, noNullPrototype: true }).map((entries): Tree => {
  const folders = Object.keys(entries).flatMap(ancestorsOf);
  return withFolders({ ...entries, ...Object.fromEntries(folders.map((folder) => [folder, "folder"])) });
});

async function heldChange(before: Tree, after: Tree) {
  const machine = Machine.with(before);
  const held = await hold(machine.workspace, after);
  fc.pre(held.state !== "empty");
  expect(machine.tree()).toEqual(before);
  return { machine, workspace: machine.workspace, held };
}

/** Undefined when the engine refuses with one of these codes. */
function unlessRefused<T>(work: Promise<T>, ...codes: string[]) {
  return work.catch((error) => {
    if (error instanceof AnteroomError && codes.includes(error.code)) return undefined;
    throw error;
  });
}

test("a commit gives the proposed tree, and its undo the first one", () =>
  fc.assert(
    fc.asyncProperty(tree, tree, async (before, after) => {
      const { machine, workspace, held } = await heldChange(before, after);
      await commit(workspace, held);
      expect(machine.tree()).toEqual(after);
      await undo(workspace, held);
      expect(machine.tree()).toEqual(before);
    }),
  ));

test("the two parts of a split give the whole, and undoing both gives the start", () =>
  fc.assert(
    fc.asyncProperty(tree, tree, fc.infiniteStream(fc.boolean()), async (before, after, coins) => {
      const { machine, workspace, held } = await heldChange(before, after);
      const toss = () => coins.next().value === true;
      const unticked = workspace.contents
        .of(workspace.tasks.transaction(held.id))
        .changes.filter(toss)
        .map(({ path, hunkCount }) => ({
          path,
          hunks: toss() ? [...Array(hunkCount).keys()].filter(toss) : undefined,
        }));
      await setUnticked(workspace, held, unticked, true);
      const first = await unlessRefused(commit(workspace, held), "invalid");
      if (!first) expect(machine.tree()).toEqual(before);
      fc.pre(first?.restIn !== undefined);
      const rest = reviewOf(workspace, first.restIn);
      await expect(commit(workspace, rest)).rejects.toThrow("unticked");
      await setUnticked(workspace, rest, rest.changes, false);
      const second = await commit(workspace, rest);
      expect(machine.tree()).toEqual(after);
      await undo(workspace, second);
      await undo(workspace, first);
      expect(machine.tree()).toEqual(before);
    }),
  ));

const name = fc.constantFrom("a", "b", "c");
const action = fc.oneof(
  fc.record({ verb: fc.constantFrom("type" as const, "propose" as const), name, line: fc.nat(40) }),
  fc.record({ verb: fc.constantFrom("remove" as const, "rename" as const), name, line: fc.nat(40) }),
  {
    weight: 3,
    arbitrary: fc.record({
      verb: fc.constantFrom("commit", "commit", "commit", "discard", "undo", "undo", "restore"),
      pick: fc.nat(),
    }),
  },
);

/**
 * Everyone only inserts lines that occur nowhere else, or removes or renames whole files. So a line that
 * was typed or is committed must be in the workspace, or in a committed removal that showed it.
 */
test("any interleaving of a user, agents and a reviewer loses nothing", async () => {
  const done = new Set<string>();
  await fc.assert(
    fc.asyncProperty(fc.array(action, { minLength: 10, maxLength: 30 }), async (actions) => {
      const machine = Machine.with({ a: file(lines()), b: file(lines().toUpperCase()) });
      const { workspace } = machine;
      const ids: string[] = [];
      const everCommitted = new Set<string>();
      /** Each inserted line, with its transaction unless the user typed it. */
      const authors = new Map<string, string | undefined>();
      const isCommitted = (id: string) => workspace.tasks.transaction(id).outcome === "committed";
      const shownAsRemoved = (id: string) =>
        workspace.contents
          .of(workspace.tasks.transaction(id))
          .changes.flatMap(({ kind, before }) =>
            kind === "delete" && before.kind === "file" ? before.blob : [],
          )
          .map((blob) => workspace.store.blobs.read(blob))
          .join("");

      for (const [step, action] of actions.entries()) {
        const before = machine.tree();
        if ("pick" in action) {
          const id = ids[action.pick % ids.length];
          if (!id) continue;
          await refresh(workspace, id);
          const act = { commit, discard, undo, restore }[action.verb];
          const result = await unlessRefused(act(workspace, { id }), "conflict", "invalid");
          if (result) done.add(action.verb);
          if (result && act === commit) everCommitted.add(id);
          if (!result || act === discard || act === restore) expect(machine.tree()).toEqual(before);
        } else {
          const { [action.name]: old, ...others } = before;
          const line = `<step ${step}>\n`;
          const inserted = (old?.slice(4).split(/(?<=\n)/) ?? []).toSpliced(action.line, 0, line).join("");
          if (action.verb === "type") {
            save(`${ROOT}/${action.name}`, inserted);
            authors.set(line, undefined);
            continue;
          }
          const renamed = old ? { ...others, [`renamed-${step}`]: old } : others;
          const goals = {
            propose: { ...others, [action.name]: file(inserted) },
            remove: others,
            rename: renamed,
          };
          const { id } = await hold(workspace, goals[action.verb]);
          ids.push(id);
          if (action.verb === "propose") authors.set(line, id);
          expect(machine.tree()).toEqual(before);
        }

        const present = Object.values(machine.tree()).join("");
        const removed = ids.filter(isCommitted).map(shownAsRemoved).join("");
        for (const [line, id] of authors) {
          if (id === undefined || isCommitted(id)) expect(present + removed).toContain(line);
          else if (!everCommitted.has(id)) expect(present).not.toContain(line);
        }
      }
    }),
    { numRuns: 60 },
  );
  expect(done).toEqual(new Set(["commit", "discard", "undo", "restore"]));
});
