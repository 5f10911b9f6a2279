import { posix } from "node:path";
import { childOf, nameOf, parentOf, type WorkspacePath } from "../../../model/paths";
import type { Grammar } from "../../../syntax/parser";
import { foldersAbove, type Project } from "../project";
import { resolveJavaScript } from "./javascript";
import { resolvePython } from "./python";

/** What an import leads to. It is only `missing` where the project's files show that; a doubt is `unknown`. */
export type Target = "missing" | "unknown" | { has(name: string): boolean };
export type Resolver = (module: string, importer: WorkspacePath, project: Project) => Target;

const resolveGo: Resolver = (module, importer, project) => {
  const folder = foldersAbove(importer).find((each) => project.kindOf(childOf(each, "go.mod")));
  const words = folder === undefined ? undefined : project.textOf(childOf(folder, "go.mod"))?.split(/\s+/);
  if (folder === undefined || !words || !/^[^/]+\./.test(module) || project.kindOf("go.work"))
    return "unknown";
  const own = words[words.indexOf("module") + 1];
  if (words.some((word) => word !== own && `${module}/`.startsWith(`${word}/`))) return "unknown";
  const isOwn =
    module === own ||
    (module.startsWith(`${own}/`) && project.mayHave(posix.join(folder, module.slice(`${own}/`.length))));
  return isOwn ? "unknown" : "missing";
};

const resolveRust: Resolver = (module, importer, project) => {
  const folders = [parentOf(importer), childOf(parentOf(importer), nameOf(importer).slice(0, -".rs".length))];
  const isThere = folders.some((folder) =>
    [`${module}.rs`, module].some((name) => project.mayHave(childOf(folder, name))),
  );
  return isThere || /#\[(cfg_attr\(.*)?path/.test(project.textOf(importer) ?? "") ? "unknown" : "missing";
};

const resolveRuby: Resolver = (module, importer, project) => {
  const path = posix.join(parentOf(importer), module);
  return !module.startsWith("./") || ["", ".rb", ".so"].some((ending) => project.mayHave(path + ending))
    ? "unknown"
    : "missing";
};

const RESOLVERS: Partial<Record<Grammar, Resolver>> = {
  javascript: resolveJavaScript,
  typescript: resolveJavaScript,
  tsx: resolveJavaScript,
  python: resolvePython,
  go: resolveGo,
  rust: resolveRust,
  ruby: resolveRuby,
};

export function resolverFor(grammar: Grammar | undefined): Resolver | undefined {
  return grammar && RESOLVERS[grammar];
}
