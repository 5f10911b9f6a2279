// These install from the npm registry, so they are not part of `npm test`.
import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import spawn from "cross-spawn";
import { expect, test } from "vitest";
import { Project } from "../support/project";

const CHECKOUT = resolve(__dirname, "../..");

function run(cwd: string, env: NodeJS.ProcessEnv, file: string, ...args: string[]) {
  const { status, stdout, stderr, error } = spawn.sync(file, args, { cwd, env, encoding: "utf8" });
  expect(status, `${file} ${args.join(" ")}: ${error ?? stderr}`).toBe(0);
  return stdout;
}

function pack(destination: string) {
  run(CHECKOUT, process.env, "npm", "pack", "--pack-destination", destination);
  return join(destination, readdirSync(destination).find((name) => name.endsWith(".tgz")) as string);
}

test.each([
  ["the tarball from npm pack", pack],
  ["a git URL", () => `git+${pathToFileURL(CHECKOUT)}`],
])("installed from %s, it holds, shows, commits and verifies", (_name, source) => {
  const project = new Project({ "a.txt": "old\n", "../tools/package.json": "{}" });
  const tools = project.path("../tools");
  const strict = source === pack ? ["--engine-strict"] : [];
  run(tools, process.env, "npm", "install", "--no-audit", "--no-fund", ...strict, source(project.temp));
  const anteroom = (...args: string[]) =>
    JSON.parse(
      run(project.root, project.env, join(tools, "node_modules", ".bin", "anteroom"), "--json", ...args),
    );

  const { id, enforced } = anteroom(
    "run",
    "--isolation",
    "copy",
    "--",
    "node",
    "-e",
    "fs.writeFileSync('a.txt', 'new')",
  );
  expect(enforced).toBe(true);
  expect(anteroom("show", id)).toMatchObject({
    state: "pending",
    changes: [{ path: "a.txt", kind: "modify" }],
  });
  expect(project.read("a.txt")).toBe("old\n");
  anteroom("commit", id);
  expect(project.read("a.txt")).toBe("new");
  project.write({ "a.py": "a()\n" });
  const broken = anteroom("run", "--", "node", "-e", "fs.writeFileSync('a.py', 'a(')");
  expect(anteroom("show", broken.id).findings).toMatchObject([{ rule: "syntax-broken" }]);
  expect(anteroom("verify").pairs).toBeGreaterThanOrEqual(60);
  expect(readdirSync(join(tools, "node_modules", "anteroom"))).not.toContain("src");
});
