import { chmodSync, existsSync, readFileSync } from "node:fs";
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
// Several dependencies publish a UMD "main" that cannot be bundled.
const forNode = { ...common, platform: "node", target: "node20", mainFields: ["module", "main"] };

const builds = [
  { ...forNode, entryPoints: { cli: "src/cli/main.ts" } },
  { ...forNode, entryPoints: { report: "src/agents/report-main.ts" } },
  { ...forNode, entryPoints: { extension: "src/extension/main.ts" }, external: ["vscode"] },
  {
    ...common,
    entryPoints: { webview: "src/webview/main.tsx" },
    target: "es2022",
    loader: { ".ttf": "file" },
  },
].filter((build) => Object.values(build.entryPoints).every(existsSync));

if (watch) {
  for (const build of builds) await (await esbuild.context(build)).watch();
} else {
  await Promise.all(builds.map((build) => esbuild.build(build)));
  if (existsSync("dist/cli.js")) chmodSync("dist/cli.js", 0o755);
}
