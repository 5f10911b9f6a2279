import fc from "fast-check";
import { expect, test } from "vitest";
import { hashBytes } from "../../src/disk/read-state";
import { BasePack } from "../../src/shadow/base";
import { Project } from "../support/project";

test("a pack gives back what was added, wherever that falls in its buffer", () => {
  const file = new Project().path("pack");
  const size = fc.oneof(fc.nat(100), fc.nat(2_500_000), fc.constant(1024 * 1024));
  fc.assert(
    fc.property(fc.array(size, { maxLength: 4 }), (sizes) => {
      const pack = new BasePack(file);
      const contents = sizes.map((size) => Buffer.alloc(size, `content of ${size}`));
      const starts = contents.map((content) => pack.add(content));
      pack.write();
      const read = starts.map((start, index) =>
        Buffer.concat(
          Array.from(new BasePack(file).read(start, sizes[index]), (chunk) => Buffer.from(chunk)),
        ),
      );
      expect(read.map(hashBytes)).toEqual(contents.map(hashBytes));
    }),
    { seed: 3, numRuns: 25 },
  );
});
