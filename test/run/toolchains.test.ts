import * as fs from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import which from "which";
import { linkTree } from "../../src/disk/files";
import { hasOverlays, ISOLATIONS } from "../support/isolations";
import { DIST, type Files, Project } from "../support/project";

const IS_ROOT = process.getuid?.() === 0;
/** It has an entry among the system's users, which ssh insists on. */
const ORDINARY_USER = "daemon";

/** Used by a user who is not root, with a space in the state folder's name. */
class UsersProject extends Project {
  constructor(files: Files) {
    super(files);
    const tools = join(this.temp, "tools");
    // The checkout may be in root's home folder.
    linkTree(DIST, join(tools, "anteroom/dist"));
    linkTree(resolve(DIST, "../node_modules/pnpm"), join(tools, "pnpm"));
    const bwrap = which.sync("bwrap", { nothrow: true });
    if (bwrap) linkTree(fs.realpathSync(bwrap), join(tools, "bin/bwrap"));
    linkTree(process.execPath, join(tools, "bin/node"));
    fs.symlinkSync("../pnpm/bin/pnpm.cjs", join(tools, "bin/pnpm"));
    Object.assign(this.env, {
      PATH: `${tools}/bin:/usr/bin:/bin:${process.env.PATH}`,
      ANTEROOM_HOME: join(this.temp, "Application Support"),
      npm_config_offline: "true",
      npm_config_update_notifier: "false",
    });
    if (IS_ROOT)
      super.sh(`find .. -type d | xargs chown ${ORDINARY_USER}; chown -R ${ORDINARY_USER} . ../home`);
  }

  override sh(script: string) {
    this.env.SCRIPT = `anteroom() { node ${this.temp}/tools/anteroom/dist/cli.js "$@"; }\n${script}`;
    const asUser = IS_ROOT ? `setpriv --reuid ${ORDINARY_USER} --regid ${ORDINARY_USER} --clear-groups` : "";
    return super.sh(`${asUser} sh -ec "$SCRIPT"`);
  }

  /** Throws if the script fails. */
  hold(script: string, isolation: string) {
    this.env.WORK = script;
    return JSON.parse(this.sh(`anteroom --json run --isolation ${isolation} -- sh -exc "$WORK"`));
  }
}

const paths = (held) => held.changes.map(({ path }) => path);

function packageFiles(name: string): Files {
  return {
    [`../home/${name}/package/package.json`]: JSON.stringify({ name, version: "1.0.0" }),
    [`../home/${name}/package/index.js`]: `module.exports = "${name}";`,
    ...Object.fromEntries(
      Array.from({ length: name === "old" ? 210 : 0 }, (_, n) => [
        `../home/${name}/package/lib/${n}.js`,
        `${n}`,
      ]),
    ),
  };
}

describe.each(ISOLATIONS)("an ordinary user's tools in %s isolation", (isolation) => {
  test.each(["npm", "pnpm"])("%s adds a package, which a try has and the workspace lacks", (manager) => {
    const project = new UsersProject({
      ".gitignore": "node_modules\n",
      "package.json": "{}",
      ...packageFiles("old"),
      ...packageFiles("new"),
    });
    project.sh(
      `for name in old new; do tar -C ~/$name -czf ~/$name.tgz package; done; ${manager} add ~/old.tgz`,
    );
    const before = project.snapshot();
    const held = project.hold(
      `${manager} add ~/new.tgz; cd node_modules/old; node -e 'fs.renameSync("lib", "moved")'`,
      isolation,
    );
    expect(paths(held).sort()).toEqual(
      ["package.json", manager === "npm" ? "package-lock.json" : "pnpm-lock.yaml"].sort(),
    );
    expect(project.snapshot()).toEqual(before);
    const tried = `anteroom try ${held.id} --isolation ${isolation} -- node -p 'require("new") + require("old")'`;
    expect(project.sh(tried)).toBe("newold\n");
  });

  test("a virtual environment's launchers start its own Python, and it can be moved", () => {
    const project = new UsersProject({ ".gitignore": ".venv*\n" });
    project.sh(`python3 -m venv --without-pip .venv
      printf '#!%s/.venv/bin/python\\nimport sys\\nopen(sys.prefix + "/installed", "w")\\n' "$PWD" > .venv/bin/tool
      chmod +x .venv/bin/tool`);
    const before = project.snapshot();
    project.hold(". .venv/bin/activate; tool; test -f .venv/installed; mv .venv .venv-old", isolation);
    expect(project.snapshot()).toEqual(before);
  });

  test("git has its large files, its submodule and this folder's identity, and its commits land whole", () => {
    const project = new UsersProject({
      "../home/work": "[user]\nemail = work@example.com\n",
      "big.bin": "first\n",
    });
    project.sh(`git config --global "includeIf.gitdir:$PWD/.path" ~/work; git config --global protocol.file.allow always
      git init -q ~/library; (cd ~/library; echo 1 > code; git add .; git commit -qm one)
      git init -q; git lfs install; git lfs track '*.bin'; git submodule -q add ~/library library
      git add .; git commit -qm base; echo mine > big.bin`);
    const before = project.snapshot();
    const held = project.hold(
      `git stash; grep -x first big.bin; git stash pop; grep -x mine big.bin
       git submodule update; git submodule status | grep '^ '; echo 2 > library/code
       git -C library config user.email | grep -x work@example.com
       for text in second third; do echo $text > new.bin; git add new.bin; git commit -qm $text; done`,
      isolation,
    );
    expect(paths(held)).toEqual(["library/code", "new.bin"]);
    expect(project.snapshot()).toEqual(before);
    project.sh(`anteroom commit ${held.id} --git`);
    expect(project.sh("git log -1 --format=%ae; cat *.bin; git checkout -q HEAD~; cat new.bin")).toBe(
      "work@example.com\nmine\nthird\nsecond\n",
    );
  });

  test.runIf(IS_ROOT)("ssh accepts a configuration that includes a file of root's", () => {
    const project = new UsersProject({ "../home/.ssh/config": "" });
    project.write({ "../system/hosts.conf": "Host example\nPort 2222\n" });
    project.sh('echo "Include $(dirname "$HOME")/system/*.conf" > ~/.ssh/config');
    project.hold("ssh -F ~/.ssh/config -G example | grep -x 'port 2222'", isolation);
  });
});

test.runIf(hasOverlays)(
  "a folder that is too large to clone is not, and its changes stay with the task",
  async () => {
    const project = new Project({ ".gitignore": "data\n", "data/notes": "1\n" });
    project.sh("truncate -s 3G data/huge");
    const held = await project.run("mountpoint -q data; echo 2 > data/notes; touch a", "mount");
    expect([held.code, project.read("data/notes")]).toEqual([0, "1\n"]);
    expect((await project.cli(["try", held.id, "--", "cat", "data/notes"])).stdout).toBe("2\n");
  },
);
