import { basename, dirname, join } from "node:path/posix";
import * as z from "zod";
import { tryParseJson } from "../../model/loose-json";
import { wildcards } from "../../model/text";
import { posixWords } from "../quoting";
import { hasOption, type Invocation, pathOf, type Surroundings } from "./invocation";
import { namesIn, textAt } from "./seen-files";

const MANAGER = /^(npm|pnpm|yarn|bun|turbo|lerna)$/;
const RUNS_SEVERAL = /^(npm-run-all2?|run-[sp])$/;
const FOLDER_OPTION = /^(-C|--prefix|--dir|--cwd)$/;
const PACKAGE_OPTION = /^(-F|--filter|--workspace|--scope|workspace)$/;
const MOST_PACKAGES = 200;

const names = z.array(z.string());
const manifestSchema = z.object({
  name: z.string().catch(""),
  scripts: z.record(z.string(), z.string()).catch({}),
  workspaces: z.union([names, z.object({ packages: names }).transform(({ packages }) => packages)]).catch([]),
});
type Package = z.infer<typeof manifestSchema> & { folder: string };

/** The text of each of package.json's scripts that a program would run, and the folder in which it would. */
export function packageScriptsOf(
  invocation: Invocation,
  around: Surroundings,
): { text: string; cwd: string }[] {
  const { program, cwd } = invocation;
  const isSeveral = RUNS_SEVERAL.test(program);
  if (!isSeveral && !MANAGER.test(program) && !(program === "node" && invocation.args[0] === "--run"))
    return [];
  const args = invocation.args.flatMap((arg) => /^(--[\w-]+)=(.*)/.exec(arg)?.slice(1) ?? [arg]);
  const isPackageOption = (arg = ""): boolean =>
    PACKAGE_OPTION.test(arg) || (arg === "-w" && program === "npm");
  const isOwn = (arg: string, at: number): boolean =>
    /^(-.*|run(-script)?|workspaces?|foreach)$/.test(arg) ||
    FOLDER_OPTION.test(args[at - 1] ?? "") ||
    isPackageOption(args[at - 1]);
  const at = args.findIndex((arg, index) => !isOwn(arg, index));
  if (at === -1) return [];

  const folder = args.find((_, index) => FOLDER_OPTION.test(args[index - 1] ?? ""));
  const nearest = nearestPackage(pathOf(invocation, folder ?? "."), around);
  const filters = args.filter((_, index) => isPackageOption(args[index - 1]));
  const isRecursive =
    /^(turbo|lerna)$/.test(program) ||
    hasOption(args.slice(0, at), "r", "--recursive", "workspaces") ||
    args.includes("--workspaces");
  const packages =
    nearest && (filters.length > 0 || isRecursive) ? membersOf(nearest, filters, around) : [nearest];

  const wanted =
    isSeveral || program === "turbo" ? args.filter((arg, index) => !isOwn(arg, index)) : [args[at] ?? ""];
  const rest = args.slice(at + 1);
  const passed = rest.includes("--")
    ? rest.slice(rest.indexOf("--") + 1)
    : program === "npm" || isSeveral
      ? []
      : rest;
  const found = packages.flatMap((each) => (each ? scriptsIn(each, wanted, passed) : []));
  // Without a script of that name, these start an installed program.
  const startsProgram = found.length === 0 && /^(pnpm|yarn|bun)$/.test(program);
  return startsProgram ? [{ text: posixWords(args.slice(args[at] === "exec" ? at + 1 : at)), cwd }] : found;
}

function scriptsIn(
  { scripts, folder }: Package,
  wanted: readonly string[],
  passed: readonly string[],
): { text: string; cwd: string }[] {
  return Object.keys(scripts)
    .filter((name) => wanted.some((pattern) => wildcards(pattern)(name)))
    .flatMap((name) => [
      scripts[`pre${name}`],
      `${scripts[name]} ${posixWords(passed)}`,
      scripts[`post${name}`],
    ])
    .flatMap((text) => (text === undefined ? [] : [{ text, cwd: folder }]));
}

function packageAt(folder: string, around: Surroundings): Package | undefined {
  const manifest = manifestSchema.safeParse(
    tryParseJson(textAt(join(folder, "package.json"), around) ?? ""),
  ).data;
  return manifest && { ...manifest, folder };
}

function nearestPackage(folder: string, around: Surroundings): Package | undefined {
  const isTop = folder === around.root || dirname(folder) === folder;
  return packageAt(folder, around) ?? (isTop ? undefined : nearestPackage(dirname(folder), around));
}

/** The packages of a monorepo that some filters choose, by name or by folder. With no filter, all of them. */
function membersOf(top: Package, filters: readonly string[], around: Surroundings): Package[] {
  const listed = textAt(join(top.folder, "pnpm-workspace.yaml"), around)?.match(
    /(?<=^ {0,4}- ["']?)[\w./*-]+/gm,
  );
  const isChosen = ({ name, folder }: Package): boolean =>
    filters.length === 0 ||
    filters.some((filter) => [name, basename(name), basename(folder)].some(wildcards(basename(filter))));
  return [...top.workspaces, ...(listed ?? [])]
    .flatMap((pattern) => {
      const folder = join(top.folder, pattern.replace(/\*.*/, ""));
      return pattern.includes("*") ? namesIn(folder, around).map((name) => join(folder, name)) : [folder];
    })
    .slice(0, MOST_PACKAGES)
    .flatMap((folder) => packageAt(folder, around) ?? [])
    .filter(isChosen);
}
