import { readFileSync, statSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { disk } from "../../src/disk/disk";
import { ISOLATIONS } from "../support/isolations";
import { Project } from "../support/project";

test("a file has exactly its bytes, wherever its zeros fall", () => {
  const project = new Project();
  const run = fc.tuple(fc.constantFrom(1, 4095, 4096, 4097, 12_288), fc.constantFrom(0, 0, 7));
  const chunk = fc
    .array(run)
    .map((runs) => Buffer.concat(runs.map(([size, byte]) => Buffer.alloc(size, byte))));
  const [made, copy] = [project.path("made"), project.path("copy")];
  fc.assert(
    fc.property(fc.array(chunk, { maxLength: 3 }), (chunks) => {
      disk.create(made, chunks, 0o640);
      disk.clone(made, copy);
      expect(() => disk.clone(made, copy)).toThrow("EEXIST");
      for (const path of [made, copy]) {
        expect(readFileSync(path).equals(Buffer.concat(chunks))).toBe(true);
        expect(statSync(path).mode & 0o777).toBe(0o640);
        disk.remove(path);
      }
    }),
  );
});

test.each(ISOLATIONS)(
  "a sparse file stays sparse through a run in %s, a commit and an undo",
  async (kind) => {
    const project = new Project();
    project.sh("echo a > old.img; truncate -s 20M old.img");
    const expectSparse = () => expect(Number.parseInt(project.sh("du -sk .."), 10)).toBeLessThan(2048);

    const { id } = await project.run("echo b >> old.img; truncate -s 20M new.img", kind);
    expectSparse();
    await project.json("commit", id);
    expect(project.sh("wc -c < new.img; tail -c 2 old.img")).toBe("20971520\nb\n");
    expectSparse();
    await project.json("undo", id);
    expect(project.sh("ls; wc -c < old.img")).toBe("old.img\n20971520\n");
    expectSparse();
  },
);
