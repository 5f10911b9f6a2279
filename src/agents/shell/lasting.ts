import { dirname } from "node:path/posix";
import { isOutside } from "./destruction";
import { LOOPBACK } from "./exfiltration";
import { movedBy, removalsOf, replacedBy } from "./file-effects";
import { gitCommandOf, remoteRewriteBy } from "./git-commands";
import { type Invocation, isWithin, operandsOf, pathOf, type Surroundings, UNKNOWN } from "./invocation";
import { statsAt, textAt } from "./seen-files";
import { effectOnService } from "./services";
import { workLostTo } from "./uncommitted";

const DATABASE_CLIENT =
  /^(psql|pgcli|mysql|mariadb|mongosh|mongo|(redis|valkey)-cli|(invoke-)?sqlcmd|sqlplus|cqlsh|clickhouse(-client)?|cockroach|snowsql|bq|turso|prisma|supabase)$/;
const FILE_DATABASE = /^(sqlite3?|duckdb)$/;
const DROPS_DATA =
  /\b(drop\s+(table|database|schema|column|keyspace|owned)\b|truncate\s+[\w"`]|delete\s+from\b|flush(all|db)\b)|\.(drop|dropDatabase|deleteMany|remove)\(/i;
/** These lose a whole column. */
const DROPS_COLUMN =
  /^\s*(alter\s+table\s+\S+\s+drop\s+(?!constraint|index|foreign|primary|key)|update\s+\S+\s+set\s(?!.*\bwhere\b))/is;
/** Of Elasticsearch, CouchDB and Qdrant, which are databases wherever they run. */
const DATABASE_PORT = /:(9200|5984|6333)\//;
/** Strings and comments, and the end of a database that a test suite makes afresh. */
const INERT = /'[^'\n]*'|^--\s.*|\bdrop\s+database\s+(if\s+exists\s+)?\W?\w+_test\b/gim;
const REMOTE_PATH = /^[\w.@\0-]{2,}:/;

/**
 * What a program destroys or publishes that no transaction can hold, in words that follow "This command".
 * `earlier` gives the programs that come before it.
 */
export function lastingEffectOf(
  invocation: Invocation,
  earlier: () => Invocation[],
  around: Surroundings,
): string | undefined {
  const { machine } = invocation;
  const anywhere =
    effectOnService(invocation) ?? effectOnDatabase(invocation, around) ?? effectOverNetwork(invocation);
  if (anywhere || machine === "container") return anywhere;
  if (machine === "remote") {
    const isRemoving = removalsOf(invocation).some(({ path }) => !isWithin(path, "/tmp"));
    return isRemoving ? "deletes files on another machine" : undefined;
  }
  const git = gitCommandOf(invocation);
  if (!git) return effectOnFiles(invocation, around);
  if (git.verb !== "push") return workLostTo(git, earlier, around);
  return remoteRewriteBy(git) && !around.shadow?.holdsPushes ? "rewrites a remote's history" : undefined;
}

function effectOnFiles(invocation: Invocation, around: Surroundings): string | undefined {
  // A name that is known only when it runs may still be in a folder that is known.
  const isLost = (path: string): boolean => {
    const [known = "", unknown] = path.split(UNKNOWN);
    const mayBeScratch = unknown !== undefined && dirname(`${known}x`) === "/";
    return known !== "" && !mayBeScratch && isOutside(path, around);
  };
  if (removalsOf(invocation).some(({ path }) => isLost(path))) return "deletes files outside the workspace";
  const moved = movedBy(invocation).filter(isLost);
  if (moved.length > 0) return "moves files that are outside the workspace";
  const hasContent = (path: string): boolean => {
    const stats = statsAt(path, around);
    return stats?.isFile() === true && stats.size > 0;
  };
  return replacedBy(invocation).some((path) => isLost(path) && hasContent(path))
    ? "overwrites a file outside the workspace"
    : undefined;
}

function effectOnDatabase(invocation: Invocation, around: Surroundings): string | undefined {
  const { program, args, input, reads, piped } = invocation;
  if (FILE_DATABASE.test(program)) {
    const [file = ":memory:"] = operandsOf(args);
    const path = pathOf(invocation, file);
    const isKept = isOutside(path, around) || (!around.shadow && isWithin(path, around.root));
    if (file === ":memory:" || !isKept) return undefined;
  } else if (!DATABASE_CLIENT.test(program) && !(program === "wrangler" && args.includes("--remote")))
    return undefined;
  const given = [...args, ...piped.flatMap((source) => source.args)];
  const files = [
    ...reads,
    ...given.map((arg) => arg.replace(/^--file=/, "")).filter((arg) => /\.sql$/i.test(arg)),
  ];
  const statements = [
    ...given.map((arg) => arg.replace(/^-[ecQ]/, "")),
    input,
    ...piped.map((source) => source.input),
    ...files.map((file) => textAt(pathOf(invocation, file), around)),
  ];
  const deletes = statements
    .flatMap((text) => text?.replace(INERT, "").split(";") ?? [])
    .some((statement) => DROPS_DATA.test(statement) || DROPS_COLUMN.test(statement));
  return deletes ? "deletes from a database" : undefined;
}

function effectOverNetwork({ program, args }: Invocation): string | undefined {
  if (program === "rsync") {
    const mirrors =
      args.some((arg) => arg.startsWith("--del")) && !args.some((arg) => /^(--dry-run|-\w*n\w*)$/.test(arg));
    return mirrors && REMOTE_PATH.test(operandsOf(args).at(-1) ?? "")
      ? "deletes files on another machine"
      : undefined;
  }
  const isOwnServer = args.some((arg) => LOOPBACK.test(arg) && !DATABASE_PORT.test(arg));
  if (!/^(curl|wget|https?|xh)$/.test(program) || isOwnServer) return undefined;
  if (args.some((arg) => /^(-\w*X|--request=|--method=)?DELETE$/i.test(arg))) return "deletes remote data";
  const merges =
    args.some((arg) => /\/pulls\/[^/]+\/merge$/.test(arg)) && args.some((arg) => /PUT$/i.test(arg));
  return merges ? "merges a pull request" : undefined;
}
