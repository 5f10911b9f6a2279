import { childOf, parentOf, type WorkspacePath } from "../../../model/paths";
import { foldersAbove, type Project } from "../project";
import LIBRARY from "./python-library.json";
import type { Resolver, Target } from "./resolvers";

/** Each module of the standard library, with its names where those are known. test/tools/python-names.py writes it. */
const STANDARD = new Map(Object.entries(LIBRARY));
/** The packages whose modules are all listed. */
const PACKAGES = new Set([...STANDARD.keys()].flatMap((module) => /^\w+(?=\.)/.exec(module) ?? []));
const UNLISTED = /^(_.*|[A-Z\d_]+|abc|config|handlers|parser|entities|tool|types)$/;
const SELDOM_DECLARED = /^(_|(setuptools|pkg_resources|pip|pytest|typing_extensions|test)$)/;

/** Packages whose name does not hold that of their module. */
const PROVIDERS = new Map(
  Object.entries({
    pil: "pillow",
    cv2: "opencv",
    bs4: "beautifulsoup",
    sklearn: "scikitlearn",
    skimage: "scikitimage",
    fitz: "pymupdf",
    bson: "pymongo",
    mysqldb: "mysqlclient",
    restframework: "djangorestframework",
    botocore: "boto3",
    starlette: "fastapi",
    pydantic: "fastapi",
    werkzeug: "flask",
    jinja2: "flask",
    urllib3: "requests",
  }),
);
const MANIFEST =
  /^(pyproject\.toml|setup\.(py|cfg)|pipfile|environment\.ya?ml|tox\.ini|.*requirements.*\.(txt|in)|(uv|poetry|pdm)\.lock)$/i;
const SOURCE_FOLDERS = ["", "src", "lib"];
const MOST_NEIGHBOURS = 30;

export const resolvePython: Resolver = (module, importer, project) => {
  const dots = module.search(/[^.]|$/);
  const steps = module.slice(dots).split(".").filter(Boolean);
  const [top = ""] = steps;
  const folders = foldersAbove(importer);
  if (dots > 0)
    return folders[dots - 1] === undefined
      ? "unknown"
      : resolveWithin(folders[dots - 1] ?? "", steps, project);

  const standard = STANDARD.get(module)?.split(" ").filter(Boolean) ?? [];
  const isShadowed = [`${top}.py`, top].some(
    (name) => standard.length > 0 && project.mayHave(childOf(parentOf(importer), name)),
  );
  // Constants differ between systems, and a package's modules are not among its names.
  if (standard.length > 0 && !isShadowed)
    return { has: (name) => standard.includes(name) || UNLISTED.test(name) };
  const isMadeUp = PACKAGES.has(top) && !STANDARD.has(module) && !/\.(_|test)|^xml\.parsers\./.test(module);
  if ((STANDARD.has(top) && !isMadeUp) || SELDOM_DECLARED.test(top)) return "unknown";
  const roots = folders.flatMap((folder) =>
    SOURCE_FOLDERS.map((name) => (name ? childOf(folder, name) : folder)),
  );
  const targets = roots
    .filter((root) => [top, `${top}.py`].some((name) => project.mayHave(childOf(root, name))))
    .map((root) => resolveWithin(root, steps, project));
  // A module beside the importer may share its name with a package.
  const own = targets.findLast((target) => target !== "missing") ?? "missing";
  const isInstalled = (): boolean =>
    !isMadeUp && (isDeclared(top, folders, project) || isUsedNearby(top, importer, project));
  if (targets.length > 0 && roots.some((root) => project.kindOf(childOf(root, `${top}/__init__.py`))))
    return own;
  return isInstalled() ? "unknown" : own;
};

function resolveWithin(root: WorkspacePath, steps: readonly string[], project: Project): Target {
  const path = steps.reduce(childOf, root);
  const file = [`${path}.py`, childOf(path, "__init__.py")].find((each) => project.kindOf(each) === "file");
  if (file === undefined) {
    const isGenerated = /_pb2|(^|\/)_\w+$/.test(path);
    return isGenerated || ["", ".pyi", ".pyx"].some((ending) => project.mayHave(path + ending))
      ? "unknown"
      : "missing";
  }
  const text = project.textOf(file);
  if (text === undefined || /import \*|^def __getattr__|globals\(\)|sys\.modules/m.test(text))
    return "unknown";
  return {
    has: (name) => project.wordsIn(file).has(name) || resolveWithin(path, [name], project) !== "missing",
  };
}

function isDeclared(module: string, folders: readonly WorkspacePath[], project: Project): boolean {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_.]/g, "");
  const names = [plain(module), PROVIDERS.get(plain(module)) ?? plain(module)];
  const manifests = [
    ...folders.flatMap((folder) =>
      project.namesIn(folder).flatMap((name) => (MANIFEST.test(name) ? childOf(folder, name) : [])),
    ),
    ...project.search(["requirements"], (path) => /\.(txt|in)$/.test(path), MOST_NEIGHBOURS),
  ];
  return manifests.some((path) => {
    const text = project.textOf(path);
    return text === undefined || names.some((name) => plain(text).includes(name));
  });
}

/** Some projects declare nothing, or extend the search path. What their other files import is there. */
function isUsedNearby(module: string, importer: WorkspacePath, project: Project): boolean {
  const imports = new RegExp(`^\\s*(import|from) ${module}\\b`, "m");
  const neighbours = project.search([parentOf(importer)], (path) => path.endsWith(".py"), MOST_NEIGHBOURS);
  return (
    /sys\.path|^# \/\/\/ script/m.test(project.textOf(importer) ?? "") ||
    neighbours.some((path) => imports.test(project.surroundings?.textOf(path) ?? ""))
  );
}
