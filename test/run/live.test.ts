import { describe, expect, test } from "vitest";
import { commit } from "../../src/engine/commit";
import { setUnticked } from "../../src/engine/marks";
import { editProposal, includeIgnored } from "../../src/engine/reviewer-edits";
import { ISOLATIONS } from "../support/isolations";
import { LiveShell } from "../support/live-shell";
import { Project } from "../support/project";

const numbered = (edits: Record<number, string> = {}) =>
  Array.from({ length: 50 }, (_, n) => `${edits[n + 1] ?? n + 1}\n`).join("");
const replaceLine = (line: number, text: string) =>
  `edited="$(sed "${line}s/.*/${text}/" long)"; echo "$edited" > long`;

describe.each(ISOLATIONS)("live review in %s isolation", (isolation) => {
  test("commits and discards without ending the run, which yields one transaction after another", async () => {
    const project = new Project({ a: "1\n", b: "1\n" });
    const shell = await LiveShell.start(project, isolation);

    await shell.do("echo 2 > a");
    const first = await shell.review({ state: "pending", changes: [{ path: "a" }] });
    expect(project.read("a")).toBe("1\n");
    expect(await project.json("commit", first.id)).toMatchObject({ code: 0 });

    await shell.do("echo 3 > a; rm b; mkdir d; echo new > d/new");
    const second = await shell.review({ state: "pending", stats: { files: 3 } });
    expect(second.id).not.toBe(first.id);
    await project.json("discard", second.id);
    await shell.sees("a", "2");
    await expect.poll(() => shell.do("ls")).toBe("a\nb");

    await shell.do("echo 4 >> a");
    const third = await shell.end();
    expect(third.changes).toMatchObject([{ path: "a", added: 1, removed: 0 }]);
    await project.json("commit", third.id);
    expect(project.snapshot()).toEqual({ a: "644 2\n4\n", b: "644 1\n" });
  });

  test("ends with the last decided transaction when nothing came after it", async () => {
    const project = new Project();
    const shell = await LiveShell.start(project, isolation);
    await shell.do("echo 1 > a");
    const { id } = await shell.review({ state: "pending" });
    await project.json("commit", id);
    expect(await shell.end()).toMatchObject({ id, state: "committed" });
    expect(await project.json("list")).toHaveLength(1);
  });

  test("brings the user's saves to the agent, and does not take them for its work", async () => {
    const project = new Project({ saved: "1\n", deleted: "1\n", "folder/f": "1\n" });
    const shell = await LiveShell.start(project, isolation);
    project.sh("echo 2 > saved; rm deleted; mv folder moved; mkdir -p new/deep; echo 3 > new/deep/f");
    await expect
      .poll(() => shell.do("find . -type f | sort | xargs grep ''"))
      .toBe("./moved/f:1\n./new/deep/f:3\n./saved:2");
    project.sh("echo 4 > moved/f; echo 5 > new/deep/f");
    await shell.sees("moved/f", "4");
    await shell.sees("new/deep/f", "5");
    expect(await shell.end()).toMatchObject({ state: "empty" });
  });

  test("merges the user's edit of a file that the agent has changed, and never reverts it", async () => {
    const project = new Project({ long: numbered() });
    const shell = await LiveShell.start(project, isolation);
    await shell.do(replaceLine(50, "agent"));
    const first = await shell.review({ state: "pending" });
    project.write({ long: numbered({ 1: "user" }) });
    const merged = await shell.review({
      id: first.id,
      revision: first.revision + 1,
      stats: { added: 1, removed: 1 },
    });

    await shell.do(replaceLine(40, "again"));
    await shell.review({ stats: { added: 2, removed: 2 } });
    expect(await project.json("commit", first.id, "--digest", merged.digest)).toMatchObject({ code: 3 });
    await project.json("commit", first.id);
    expect(project.read("long")).toBe(numbered({ 1: "user", 40: "again", 50: "agent" }));
    await shell.sees("long", project.read("long"));
    expect(await shell.end()).toMatchObject({ id: first.id });
  });

  test("is stale while the user's edit overlaps, and a discard gives the agent the user's version", async () => {
    const project = new Project({ a: "1\n" });
    const shell = await LiveShell.start(project, isolation);
    await shell.do("echo agent > a");
    project.write({ a: "user\n" });
    const { id } = await shell.review({ state: "stale", conflicts: [{ path: "a" }] });
    await project.json("discard", id);
    await shell.sees("a", "user");
  });

  test("keeps the rest of a partial commit in the shadow, and goes on with it", async () => {
    const project = new Project({ long: numbered() });
    const shell = await LiveShell.start(project, isolation);
    await shell.do(`${replaceLine(1, "first")}; ${replaceLine(50, "last")}; echo new > new`);
    const whole = await shell.review({ state: "pending", stats: { files: 2 } });
    await setUnticked(project.workspace(), whole, [{ path: "long", hunks: [1] }, { path: "new" }], true);
    const { restIn } = await commit(project.workspace(), whole);

    await shell.do("echo more >> new");
    await shell.review({
      id: restIn,
      changes: [
        { path: "long", added: 1 },
        { path: "new", added: 2 },
      ],
    });
    await project.json("discard", restIn as string);
    await shell.sees("long", numbered({ 1: "first" }));
    await shell.sees("new", undefined);
  });

  test("gives the agent the reviewer's edit, and keeps an included file through later revisions", async () => {
    const project = new Project({ ".gitignore": ".env\n" });
    const shell = await LiveShell.start(project, isolation);
    await shell.do("echo 1 > a; echo A=1 > .env");
    const proposed = await shell.review({ state: "pending", includable: [".env"] });
    await editProposal(project.workspace(), proposed, "a", Buffer.from("2\n"));
    await shell.sees("a", "2");
    await includeIgnored(project.workspace(), { id: proposed.id }, [".env"]);
    await shell.do("echo 3 >> a");
    await project.json("commit", (await shell.end()).id);
    expect([project.read("a"), project.read(".env")]).toEqual(["2\n3\n", "A=1\n"]);
  });

  test("loses no line of an agent that writes all through commits and the user's saves", async () => {
    const project = new Project({ log: "", shared: numbered() });
    const shell = await LiveShell.start(project, isolation);
    const workspace = project.workspace();
    for (let round = 1; round <= 4; round += 1) {
      await shell.do(`echo quiet ${round} >> log`);
      const { id } = await shell.review({ state: "pending" });
      const busy = shell.do(`for n in $(seq 300); do echo ${round}.$n >> log; sleep 0.001; done`);
      project.write({ shared: numbered({ 1: `user ${round}` }) });
      await commit(workspace, { id });
      await busy;
    }
    await project.json("commit", (await shell.end()).id);
    const expected = [1, 2, 3, 4].flatMap((round) => [
      `quiet ${round}`,
      ...Array.from({ length: 300 }, (_, n) => `${round}.${n + 1}`),
    ]);
    expect(project.read("log")).toBe(`${expected.join("\n")}\n`);
    expect(project.read("shared")).toBe(numbered({ 1: "user 4" }));
  });

  test("catches a write through a descriptor that was opened before the user's save arrived", async () => {
    const project = new Project({ long: numbered() });
    const shell = await LiveShell.start(project, isolation);
    await shell.do("exec 3>> long");
    project.write({ long: numbered({ 1: "user" }) });
    await shell.sees("long", numbered({ 1: "user" }));
    await shell.do("echo late >&3");
    await project.json("commit", (await shell.end()).id);
    expect(project.read("long")).toBe(`${numbered({ 1: "user" })}late\n`);
  });

  test("does not revert the user's save when the agent writes back what it had read before it", async () => {
    const project = new Project({ long: numbered() });
    const shell = await LiveShell.start(project, isolation);
    await shell.do('remembered="$(cat long)"');
    project.write({ long: numbered({ 1: "user" }) });
    await shell.sees("long", numbered({ 1: "user" }));
    await shell.do(`echo "$remembered" | sed 's/^50$/agent/' > long`);
    const held = await shell.end();
    expect(held.missingEvidence.join()).toContain("that save is merged back in");
    await project.json("commit", held.id);
    expect(project.read("long")).toBe(numbered({ 1: "user", 50: "agent" }));
  });

  test("lets the agent revert the user's save when that is all that it does", async () => {
    const project = new Project({ long: numbered() });
    const shell = await LiveShell.start(project, isolation);
    project.write({ long: numbered({ 1: "user" }) });
    await shell.sees("long", numbered({ 1: "user" }));
    await shell.do("seq 50 > long");
    await project.json("commit", (await shell.end()).id);
    expect(project.read("long")).toBe(numbered());
  });

  test("marks a write that the agent undid", async () => {
    const shell = await LiveShell.start(new Project(), isolation);
    await shell.do("echo 1 > scratch; echo 1 > kept");
    await shell.review({ stats: { files: 2 } });
    await shell.do("rm scratch");
    const writes = (await shell.end()).effects.filter(({ kind }) => kind === "write");
    expect(writes.map(({ path, mark }) => [path, mark])).toEqual([
      ["kept", undefined],
      ["scratch", "undone"],
    ]);
  });
});
