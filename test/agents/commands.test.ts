import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/offline-home";
import { AGENTS } from "./support/install";
import { ledgerOf, setUpScene } from "./support/scene";
import { endTurn, meanwhile, shell } from "./support/steps";

test.for(AGENTS)(
  "in a guarded run with nobody to ask, %s resets a database only once that is allowed",
  async (name) => {
    using scene = await setUpScene(name, { "a.txt": "a\n" });
    // A stand-in, which only leaves a mark.
    writeFiles(scene.home.bin, { supabase: "#!/bin/sh\necho reset >> resets.txt\n" });
    chmodSync(join(scene.home.bin, "supabase"), 0o755);
    scene.model.script(
      shell("sh -c 'supabase db reset'"),
      meanwhile(() => scene.anteroom("config", "add", "commands.allowed", "supabase db reset")),
      shell("supabase db reset && wc -l resets.txt"),
      endTurn(),
    );
    const command = scene.headless("Start afresh").filter((word) => !word.includes("bypass-hook-trust"));

    const held = await scene.anteroom("run", "--", ...command);

    expect(scene.model.results[0]).toMatch(/resets or drops a database.*nobody to ask/s);
    expect(scene.model.results[1]).toContain("1 resets.txt");
    expect(ledgerOf(held)).toContainEqual(expect.stringMatching(/^refusal\/anteroom: Denied sh -c/));
    expect(existsSync(join(scene.root, "resets.txt"))).toBe(false);
  },
);
