import { execFileSync, execSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import * as esbuild from "esbuild";

const watch = process.argv.includes("--watch");
const { version } = JSON.parse(readFileSync("package.json", "utf8"));

const common = {
  bundle: true,
  minify: !watch,
  sourcemap: "linked",
  outdir: "dist",
  logLevel: "warning",
  define: { ANTEROOM_VERSION: JSON.stringify(version) },
};
// Only a call through a proxy needs it, so it stays out of the bundles that every command and hook loads.
const undiciApart = {
  name: "undici-apart",
  setup(build) {
    build.onResolve({ filter: /^undici$/ }, ({ kind }) =>
      kind === "entry-point" ? undefined : { path: "./undici.js", external: true },
    );
  },
};
// Several dependencies publish a UMD "main" that cannot be bundled.
const forNode = {
  ...common,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  // Bundles that are loaded only when they are needed, so that a hook starts quickly.
  external: ["./commands.js", "./deliver.js", "./hold.js", "./mcp.js"],
  plugins: [undiciApart],
};

// Each module that imports "vscode" would copy its hundreds of members at load. This way it is done once.
const vscodeOnce = {
  name: "vscode-once",
  setup(build) {
    build.onResolve({ filter: /^vscode$/ }, ({ path, namespace }) =>
      namespace === "once" ? { external: true } : { path, namespace: "once" },
    );
    build.onLoad({ filter: /./, namespace: "once" }, () => ({ contents: 'export * from "vscode";' }));
  },
};

const builds = [
  { ...forNode, entryPoints: { commands: "src/cli/main.ts" } },
  { ...forNode, entryPoints: { hold: "src/cli/hold-hook.ts" } },
  { ...forNode, entryPoints: { mcp: "src/cli/serve-mcp.ts" } },
  { ...forNode, entryPoints: { cli: "src/cli/entry.ts" } },
  { ...forNode, entryPoints: { uninstall: "src/cli/uninstall.ts" } },
  { ...forNode, entryPoints: { report: "src/agents/run/hook-main.ts" } },
  { ...forNode, entryPoints: { deliver: "src/agents/run/deliver.ts" } },
  { ...forNode, entryPoints: { fingerprints: "src/shadow/fingerprint-thread.ts" } },
  { ...forNode, entryPoints: { undici: "undici" } },
  { ...forNode, entryPoints: { worker: "src/extension/worker/main.ts" } },
  { ...forNode, entryPoints: { extension: "src/extension/main.ts" }, plugins: [vscodeOnce] },
  {
    ...common,
    entryPoints: { webview: "src/webview/main.tsx" },
    target: "es2022",
    loader: { ".ttf": "file" },
  },
];

/** Replaces a file in one step, as a hook or a test may be loading it this moment. */
function replace(path, contents, mode = 0o644) {
  if (existsSync(path) && readFileSync(path).equals(contents)) return;
  writeFileSync(`${path}.${process.pid}`, contents, { mode });
  renameSync(`${path}.${process.pid}`, path);
}

async function buildOnce(options) {
  const { outputFiles } = await esbuild.build({ ...options, write: false });
  for (const { path, contents, text } of outputFiles)
    replace(path, contents, text.startsWith("#!") ? 0o755 : 0o644);
}

/** Tree-sitter stays beside the bundles, which load it only when they have something to parse. */
function copyGrammars() {
  const from = "node_modules/@vscode/tree-sitter-wasm";
  const grammars = Object.keys(JSON.parse(readFileSync("src/syntax/grammars.json", "utf8")));
  mkdirSync("dist/grammars", { recursive: true });
  replace("dist/grammars/LICENSE", readFileSync(`${from}/LICENSE`));
  for (const ending of [".js", ".wasm", ...grammars.map((grammar) => `-${grammar}.wasm`)])
    replace(`dist/grammars/tree-sitter${ending}`, readFileSync(`${from}/wasm/tree-sitter${ending}`));
}

/**
 * npm installs the Landlock launcher for this machine alone. A package is for every machine, so with `--package`
 * the others are fetched, and checked against the lock file.
 */
function copyLaunchers() {
  mkdirSync("dist/landlock", { recursive: true });
  for (const arch of ["x64", "arm64"]) {
    const name = `@deepseek-ai/node-addon-landlock-run-linux-${arch}`;
    const isInstalled = existsSync(`node_modules/${name}`);
    if (!isInstalled && !process.argv.includes("--package")) continue;
    const read = isInstalled ? (file) => readFileSync(`node_modules/${name}/${file}`) : fetchPackage(name);
    replace(`dist/landlock/landlock-run-${arch}`, read("bin/landlock-run"), 0o755);
    replace("dist/landlock/LICENSE", read("LICENSE"));
  }
}

/** Returns a function that reads one of its files. */
function fetchPackage(name) {
  const { version, integrity } = JSON.parse(readFileSync("package-lock.json", "utf8")).packages[
    `node_modules/${name}`
  ];
  const cwd = resolve("node_modules/.cache");
  mkdirSync(cwd, { recursive: true });
  const options = "--json --prefer-offline --dry-run=false --pack-destination=.";
  const [packed] = JSON.parse(execSync(`npm pack ${name}@${version} ${options}`, { cwd }));
  if (packed.integrity !== integrity) throw new Error(`${name} is not the package that the lock file names.`);
  return (file) => execFileSync("tar", ["-xzOf", packed.filename, `package/${file}`], { cwd });
}

copyGrammars();
copyLaunchers();

if (watch) {
  for (const build of builds) await (await esbuild.context(build)).watch();
} else {
  const results = await Promise.allSettled(builds.map(buildOnce));
  for (const { reason } of results) if (reason) process.exitCode = 1;
  for (const { reason } of results) if (reason && !reason.errors) console.error(reason);
}
