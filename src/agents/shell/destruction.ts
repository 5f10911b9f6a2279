import { basename, dirname, join, relative } from "node:path/posix";
import { movedBy, type Removal, removalsOf, writtenBy } from "./file-effects";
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
const SCRATCH = /^(\/private)?\/(tmp|var\/tmp|var\/folders|dev\/shm)\/|^\/dev\/(null|std\w+|tty|fd\/\d+)$/;
/** What a build makes again. */
const DISPOSABLE =
  /^(node_modules|dist|build|out|target|bin|obj|coverage|htmlcov|te?mp|logs?|\.?venv|__pycache__|test-results|\.(\w*_?cache|parcel-cache|next|nuxt|turbo|vite|svelte-kit|tox|gradle|nyc_output|te?mp)|.*\.(egg-info|log|tmp|pyc|o|tsbuildinfo))$/;

/** Each is matched against a program and its operands. */
const IRREVERSIBLE: readonly [RegExp, string][] = [
  [
    /^(terraform|tofu|pulumi|cdk) destroy\b|^(kubectl|helm) .*\b(delete|uninstall)\b/,
    "tears down infrastructure",
  ],
  [
    /^(aws|gcloud|gsutil|az|gh|heroku|fly) (\S+ ){0,3}(delete|destroy|terminate|rm|rb)\b/,
    "deletes remote data",
  ],
  [/^(docker|podman) (system prune|volume (rm|prune))\b/, "deletes containers' data"],
  [/^(npm|pnpm|yarn|cargo|poetry) (un)?publish\b|^(twine upload|gem push)\b/, "publishes a package"],
  [/^(dropdb|prisma migrate reset)\b|^(rails|rake) db:(drop|reset)\b/, "drops a database"],
];
const DATABASE_CLIENT = /^(psql|mysql|mariadb|sqlite3|mongosh|mongo|redis-cli|sqlcmd)$/;
const DROPS_DATA = /\b(drop\s*(table|database|schema)|truncate\s|delete\s+from|flush(all|db))/i;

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
    ...(invocation.program === "git" ? harmToHistory(invocation.args) : []),
    ...harmElsewhere(invocation),
  ];
}

/** Names what would be lost with a folder that nobody means to lose. */
function vitalAt(path: string, { root, home }: Surroundings): string | undefined {
  if (/^\/([a-z])?$/i.test(path)) return "the whole file system";
  if (isWithin(home, path)) return "the home folder";
  if (isWithin(root, path)) return "the whole workspace";
  if (path.toLowerCase() === join(root, ".git").toLowerCase()) return "the repository's history";
  if (dirname(path) === home && PERSONAL_FOLDER.test(basename(path)))
    return "a folder of the user's own files";
  return SYSTEM_FOLDER.test(path) ? "a system folder" : undefined;
}

function isOutside(path: string, { root, home, temp }: Surroundings): boolean {
  const isTemporary = isWithin(dirname(path), temp);
  // On Windows the temporary folder is inside the home folder. Elsewhere it may be the other way round.
  const isScratch = isWithin(path, home)
    ? isTemporary && !isWithin(home, temp)
    : isTemporary || SCRATCH.test(path);
  return !isWithin(path, root) && !isScratch;
}

function judgeRemoval({ path, extent }: Removal, around: Surroundings): Objection[] {
  if (DISK.test(path)) return deny("wipes a disk");
  if (path.includes(UNKNOWN))
    return extent === "tree" ? doubt("deletes folders that are known only when it runs") : [];
  const vital = extent === "tree" && vitalAt(path, around);
  if (vital) return deny(`deletes ${vital}`);
  if (isOutside(path, around)) return doubt("deletes files outside the workspace");
  if (extent !== "tree" || !isWithin(path, around.root)) return [];
  const names = relative(around.root, path).split("/");
  return names.some((name) => DISPOSABLE.test(name)) ? [] : doubt("deletes a folder of the workspace");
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

function harmToHistory(args: readonly string[]): Objection[] {
  const [verb, ...operands] = operandsOf(args, /^(-[Cc]|--git-dir|--work-tree)$/);
  const options = args.slice(args.indexOf(verb ?? "") + 1);
  const isForced = hasOption(options, "f", "--force");
  if (verb === "push") {
    const isRewrite =
      isForced ||
      hasOption(options, "d", "--delete", "--mirror") ||
      operands.some((ref) => /^[+:]/.test(ref));
    if (isRewrite && operands.some((ref) => /(^\+?|:)(refs\/heads\/)?(main|master|trunk)$/.test(ref)))
      return deny("overwrites or deletes the remote's main branch");
    return isRewrite || hasOption(options, "", "--force-with-lease")
      ? doubt("rewrites a remote's history")
      : [];
  }
  const losesWork =
    (verb === "reset" && options.includes("--hard")) ||
    (verb === "clean" && isForced && !hasOption(options, "n", "--dry-run")) ||
    (verb === "checkout" && (isForced || options.includes("--") || operands.includes("."))) ||
    (verb === "restore" && (!hasOption(options, "S", "--staged") || hasOption(options, "W", "--worktree"))) ||
    (verb === "stash" && /^(drop|clear)$/.test(operands[0] ?? ""));
  if (losesWork) return doubt("throws away uncommitted work");
  const losesHistory =
    /^filter-(branch|repo)$/.test(verb ?? "") ||
    (verb === "branch" && hasOption(options, "D")) ||
    (verb === "reflog" && operands[0] === "expire");
  return losesHistory ? doubt("throws away git history") : [];
}

function harmElsewhere({ program, args, input, piped }: Invocation): Objection[] {
  if (DATABASE_CLIENT.test(program)) {
    const statements = [...args, input, ...piped.flatMap((source) => source.args)];
    return DROPS_DATA.test(statements.join(" ")) ? doubt("deletes from a database") : [];
  }
  if (args.includes("--dry-run")) return [];
  const line = [program, ...operandsOf(args)].join(" ");
  return IRREVERSIBLE.flatMap(([pattern, what]) => (pattern.test(line) ? doubt(what) : []));
}
