import { createRequire, isBuiltin } from "node:module";
import { posix } from "node:path";
import { childOf, parentOf, type WorkspacePath } from "../../../model/paths";
import { foldersAbove, type Project } from "../project";
import type { Resolver, Target } from "./resolvers";

const ENDINGS = [
  "",
  ".js",
  ".ts",
  ".tsx",
  ".jsx",
  ".mjs",
  ".cjs",
  ".mts",
  ".cts",
  ".json",
  ".d.ts",
  ".vue",
  ".svelte",
  ".node",
];
const GENERATED =
  /(^|\/)(dist|build|out|target|node_modules|\.[\w-]+|_*generated_*|gen|\+types|\$types)(\/|$)|[._]gen(erated)?\b|[?!]/;
const ALIASING = [
  "tsconfig.json",
  "jsconfig.json",
  "tsconfig.base.json",
  "deno.json",
  "vite.config.ts",
  "vite.config.js",
  "webpack.config.js",
  "jest.config.js",
];
/** Modules that the program which runs the code provides. */
const HOSTED = /^(vscode|electron|bun|k6|meteor|atom|@(theme|site|docusaurus|generated))(\/|$)/;

/** The project's Node may be newer than the one that runs this. */
const NEWER_MODULES = /^node:(sqlite|quic|sea|test)\b/;
const NEWER_NAMES = new Set(
  `glob globSync mkdtempDisposable mkdtempDisposableSync matchesGlob styleText parseEnv getCallSites diff hash
  getSystemErrorMessage setTraceSigInt argon2 argon2Sync encapsulate decapsulate partialDeepStrictEqual duplexPair crc32
  zstdCompress zstdCompressSync zstdDecompress zstdDecompressSync createZstdCompress createZstdDecompress`.split(
    /\s+/,
  ),
);
/** Loading these has no effect. */
const INERT =
  /^(node:)?(assert|buffer|child_process|crypto|events|fs|os|path|querystring|readline|stream|timers|url|util|zlib)(\/(promises|strict))?$/;

export const resolveJavaScript: Resolver = (module, importer, project) => {
  if (INERT.test(module) && isBuiltin(module)) {
    const builtIn = createRequire(process.execPath)(module);
    // A name in capitals may be a type's.
    return { has: (name) => name in builtIn || NEWER_NAMES.has(name) || /^[A-Z]|^default$/.test(name) };
  }
  if (isBuiltin(module) || NEWER_MODULES.test(module)) return "unknown";
  if (module.startsWith("node:")) return "missing";
  if (/^\.\.?(\/|$)/.test(module)) return resolveFile(posix.join(parentOf(importer), module), project);
  const name = /^(@[\w.-]+\/)?\w[\w.-]*(?=\/|$)/.exec(module)?.[0];
  return name && !HOSTED.test(module) ? resolvePackage(name, importer, project) : "unknown";
};

function resolveFile(path: WorkspacePath, project: Project): Target {
  const stem = path.replace(/\.[cm]?jsx?$|\/$/, "");
  const file = [path, ...ENDINGS.map((ending) => stem + ending)].find((each) => project.mayHave(each));
  if (file === undefined) return GENERATED.test(path) ? "unknown" : "missing";
  const text = /\.[cm]?[jt]sx?$/.test(file) ? project.textOf(file) : undefined;
  if (
    text === undefined ||
    /\bexport \*|module\.exports = (?!\{)|\.\.\.require|exports\[|assign\((module\.)?exports/.test(text)
  )
    return "unknown";
  return { has: (name) => name === "default" || project.wordsIn(file).has(name) };
}

function resolvePackage(name: string, importer: WorkspacePath, project: Project): Target {
  const folders = foldersAbove(importer);
  const textsOf = (file: string): string[] =>
    folders.flatMap((folder) => project.textOf(childOf(folder, file)) ?? []);
  const manifests = textsOf("package.json");
  const types = `@types/${name.replace(/^@(.+)\//, "$1__")}`;
  const isProvided =
    manifests.some((text) => text.includes(`"${name}"`) || text.includes(`"${types}"`)) ||
    folders.some((folder) =>
      [`node_modules/${name}`, name].some((path) => project.mayHave(childOf(folder, path))),
    ) ||
    textsOf("package-lock.json").some((text) => text.includes(`node_modules/${name}"`)) ||
    ALIASING.flatMap(textsOf).some(
      (text) =>
        text.includes(`"${name}`) ||
        text.includes(`'${name}`) ||
        (name.startsWith("@") && text.includes(`${name.split("/")[0]}/*`)),
    );
  return manifests.length === 0 || isProvided ? "unknown" : "missing";
}
