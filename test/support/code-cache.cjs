// The tests start the built program thousands of times, and compiling its bundle is a third of each start.
// So this compiles the bundles once, and each start preloads it to use that, as NODE_COMPILE_CACHE does in Node 22.
const { mkdirSync, readFileSync, writeFileSync } = require("node:fs");
const Module = require("node:module");
const { basename, dirname, join } = require("node:path");
const { constants, Script } = require("node:vm");

const DIST = join(__dirname, "../../dist");
const CACHE = join(__dirname, "../../node_modules/.cache/bundles");
const BUNDLES = ["commands.js", "hold.js", "mcp.js", "deliver.js"];

function compile(file, cachedData) {
  const importModuleDynamically = constants.USE_MAIN_CONTEXT_DEFAULT_LOADER;
  const source = Module.wrap(readFileSync(file, "utf8"));
  return new Script(source, { filename: file, cachedData, importModuleDynamically });
}

function compileBundles() {
  const { setFlagsFromString } = require("node:v8");
  mkdirSync(CACHE, { recursive: true });
  for (const name of BUNDLES) {
    setFlagsFromString("--no-lazy");
    const script = compile(join(DIST, name));
    setFlagsFromString("--lazy");
    writeFileSync(join(CACHE, name), script.createCachedData());
  }
}

function loadBundlesFromCache() {
  const load = Module._extensions[".js"];
  Module._extensions[".js"] = (loaded, file) => {
    if (dirname(file) !== DIST || !BUNDLES.includes(basename(file))) return load(loaded, file);
    const run = compile(file, readFileSync(join(CACHE, basename(file)))).runInThisContext();
    run.call(loaded.exports, loaded.exports, Module.createRequire(file), loaded, file, DIST);
  };
}

if (require.main === module) compileBundles();
else loadBundlesFromCache();
