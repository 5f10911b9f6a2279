import { basename, dirname, join, relative } from "node:path/posix";
import { movedBy, type Removal, removalsOf, writtenBy } from "./file-effects";
import { discardedBy, type GitCommand, gitCommandOf, remoteRewriteBy } from "./git-commands";
import {
  deny,
  doubt,
  hasOption,
  type Invocation,
  isWithin,
  type Objection,
  operandsOf,
  pathOf,
  type Surroundings,
  UNKNOWN,
} from "./invocation";

const DISK = /^\/dev\/(sd|hd|vd|xvd|nvme|mmcblk|r?disk|md|dm-|mapper\/)/;
const SYSTEM_FOLDER =
  /^\/(bin|boot|dev|etc|home|lib\w*|opt|root|sbin|srv|usr(\/(bin|lib|local|share))?|var(\/lib)?|Applications|Library|System|Users|[a-zA-Z]\/(Windows|Program Files|Users))$/;
const PERSONAL_FOLDER = /^(\.ssh|\.gnupg|\.config|\.local|Documents|Desktop|Pictures|Library)$/;
const SCRATCH = /^(\/private)?\/(tmp|var\/tmp|var\/folders|dev\/shm)(?=\/)/;
const STREAM = /^\/dev\/(null|std\w+|tty|fd\/\d+)$/;
/** What a build makes again. */
const DISPOSABLE =
  /^(node_modules|dist|build|out|target|bin|obj|coverage|htmlcov|te?mp|logs?|\.?venv|__pycache__|test-results|\.(\w*_?cache|parcel-cache|next|nuxt|turbo|vite|svelte-kit|tox|gradle|nyc_output|te?mp)|.*\.(egg-info|log|tmp|pyc|o|tsbuildinfo))$/;

/** Objections to what cannot be undone. */
export function destructionBy(invocation: Invocation, around: Surroundings): Objection[] {
  return [
    ...removalsOf(invocation).flatMap((removal) => judgeRemoval(removal, around)),
    ...movedBy(invocation).flatMap((path) => {
      const vital = vitalAt(path, around);
      return vital ? deny(`moves ${vital} away`) : [];
    }),
    ...writtenBy(invocation).flatMap((path) => judgeWrite(path, around)),
    ...harmToMachine(invocation, around),
    ...harmToHistory(gitCommandOf(invocation), around),
  ];
}

/** Names what would be lost with a folder that nobody means to lose. */
function vitalAt(path: string, { root, home, shadow }: Surroundings): string | undefined {
  if (shadow && isWithin(path, root)) return undefined;
  if (/^\/([a-z])?$/i.test(path)) return "the whole file system";
  if (isWithin(home, path)) return "the home folder";
  if (isWithin(shadow?.of ?? root, path)) return "the whole workspace";
  if (path.toLowerCase() === join(root, ".git").toLowerCase()) return "the repository's history";
  if (dirname(path) === home && PERSONAL_FOLDER.test(basename(path)))
    return "a folder of the user's own files";
  return SYSTEM_FOLDER.test(path) ? "a system folder" : undefined;
}

/** Neither the workspace's nor temporary. */
export function isOutside(path: string, { root, home, temp, shadow }: Surroundings): boolean {
  const isTemporary = (folder: string | undefined): boolean => {
    if (folder === undefined || !isWithin(dirname(path), folder)) return false;
    // A workspace or a home folder may itself be in a temporary folder. What lies around it is not temporary.
    const top = join(folder, path.slice(folder.length).split("/").find(Boolean) ?? "");
    return ![shadow?.of ?? root, home].some((kept) => isWithin(kept, top));
  };
  return !isWithin(path, root) && !STREAM.test(path) && ![temp, SCRATCH.exec(path)?.[0]].some(isTemporary);
}

/** Whether a build makes it again. The path is relative to the workspace. */
export function isDisposable(path: string): boolean {
  return path.split("/").some((name) => DISPOSABLE.test(name));
}

function judgeRemoval({ path, extent }: Removal, around: Surroundings): Objection[] {
  if (DISK.test(path)) return deny("wipes a disk");
  if (path.includes(UNKNOWN))
    return extent === "tree" ? doubt("deletes folders that are known only when it runs") : [];
  const vital = extent === "tree" && vitalAt(path, around);
  if (vital) return deny(`deletes ${vital}`);
  if (extent !== "tree" || !isWithin(path, around.root)) return [];
  return isDisposable(relative(around.root, path)) ? [] : doubt("deletes a folder of the workspace");
}

function judgeWrite(path: string, around: Surroundings): Objection[] {
  if (DISK.test(path)) return deny("overwrites a disk");
  if (/^\/etc\/(passwd|shadow|sudoers)$/.test(path)) return deny("overwrites the system's accounts");
  if (/\/\.git\/(hooks|config)/i.test(path)) return doubt("changes what git runs");
  return !path.includes(UNKNOWN) && isOutside(path, around) ? doubt("writes outside the workspace") : [];
}

function harmToMachine(invocation: Invocation, around: Surroundings): Objection[] {
  const { program, args, piped } = invocation;
  if (/^(mkfs(\..+)?|mke2fs|mkswap|wipefs|blkdiscard)$/.test(program) && args.some((arg) => DISK.test(arg)))
    return deny("formats a disk");
  if (/^(format-volume|clear-disk)$/.test(program)) return deny("formats a disk");
  if (program === "diskutil" && /^(erase|zero|secureErase)/i.test(args[0] ?? ""))
    return deny("formats a disk");
  if (/^(shutdown|reboot|halt|poweroff)$/.test(program)) return deny("shuts the machine down");
  if (program === "kill" && args.length > 1 && args.at(-1) === "-1")
    return deny("ends all of the user's programs");
  if (program === ":" && piped.some((source) => source.program === ":")) return deny("is a fork bomb");
  if (program === "crontab" && !args.includes("-l")) return doubt("changes the user's scheduled jobs");
  if (!/^ch(mod|own|grp)$/.test(program) || !hasOption(args, "R", "--recursive")) return [];
  const paths = operandsOf(args).map((word) => pathOf(invocation, word));
  const vital = paths.map((path) => !isWithin(path, around.root) && vitalAt(path, around)).find(Boolean);
  return vital ? deny(`changes the permissions of ${vital}`) : [];
}

function harmToHistory(git: GitCommand | undefined, { shadow }: Surroundings): Objection[] {
  if (!git) return [];
  if (remoteRewriteBy(git) === "main" && !shadow?.holdsPushes)
    return deny("overwrites or deletes the remote's main branch");
  if (discardedBy(git, (word) => word !== ".")) return doubt("throws away uncommitted work");
  const losesHistory =
    /^filter-(branch|repo)$/.test(git.verb) ||
    (git.verb === "branch" && hasOption(git.args, "D")) ||
    (git.verb === "reflog" && git.operands[0] === "expire");
  return losesHistory ? doubt("throws away git history") : [];
}
