import { languageOf, PROGRAMS, roleOf } from "../evidence/rules/file-kinds";
import { addTo } from "../model/maps";
import { foldPath, nameOf, parentOf, type WorkspacePath } from "../model/paths";

const TEST_AFFIX = /^test_|[._-]?(tests?|spec)$/;

/** Source, each file followed by its tests; then the other tests; then the rest. Equals keep their order. */
export function sourceThenTests(paths: readonly WorkspacePath[]): WorkspacePath[] {
  const kinds = new Map<string, WorkspacePath[]>();
  for (const path of paths) addTo(kinds, kindOf(path), [path]);
  const [sources = [], tests = [], rest = []] = ["source", "test", "rest"].map((kind) => kinds.get(kind));

  const sourcesByStem = new Map<string, WorkspacePath[]>();
  for (const path of sources) addTo(sourcesByStem, stemOf(path), [path]);
  const testsOf = new Map<WorkspacePath | undefined, WorkspacePath[]>();
  for (const test of tests) {
    const namesakes = sourcesByStem.get(stemOf(test).replace(TEST_AFFIX, "")) ?? [];
    addTo(testsOf, nearestTo(test, namesakes), [test]);
  }
  const paired = sources.flatMap((source) => [source, ...(testsOf.get(source) ?? [])]);
  return [...paired, ...(testsOf.get(undefined) ?? []), ...rest];
}

function kindOf(path: WorkspacePath): "source" | "test" | "rest" {
  const language = languageOf(path, () => "");
  const role = roleOf(path, language);
  if (role === "test") return role;
  return role === "source" && PROGRAMS.includes(language) ? role : "rest";
}

function stemOf(path: WorkspacePath): string {
  return foldPath(nameOf(path)).replace(/\.[^.]*$/, "");
}

/** The one that shares most folder names with it. Among very many namesakes, only the first few are weighed. */
function nearestTo(test: WorkspacePath, sources: readonly WorkspacePath[]): WorkspacePath | undefined {
  const folders = new Set(parentOf(test).split("/"));
  const shared = (source: WorkspacePath): number =>
    parentOf(source)
      .split("/")
      .filter((name) => folders.has(name)).length;
  return sources.slice(0, 100).sort((a, b) => shared(b) - shared(a))[0];
}
