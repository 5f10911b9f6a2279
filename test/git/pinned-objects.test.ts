import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { disk } from "../../src/disk/disk";
import { findRepository } from "../../src/git/git";
import { objectFiles, pinnedObjects, pinObjects } from "../../src/git/pinned-objects";
import { Project } from "../support/project";

test("the pinned objects follow the real ones, and an unchanged folder is not listed again", () => {
  const project = new Project({ a: "1\n" }, { git: true });
  const mirror = { real: findRepository(project.root), borrowed: join(project.temp, "slot/borrowed/0") };
  const [objects, pinned] = [project.path(".git/objects"), pinnedObjects(mirror)];
  const pin = () => {
    pinObjects(mirror);
    expect(objectFiles(pinned)).toEqual(objectFiles(objects));
  };
  project.sh("touch -t 202001010000 .git/objects/*");
  pin();
  {
    using list = vi.spyOn(disk, "list");
    pinObjects(mirror);
    expect(list.mock.calls.flat()).toEqual([objects, pinned]);
  }
  fs.rmSync(join(pinned, objectFiles(pinned)[0]));
  pin();
  project.sh("echo 2 > a; git commit -qam two; git gc -q");
  pin();
});
