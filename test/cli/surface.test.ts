// What programs and agents rely on. Names may be added here, and never removed or changed.
import { expect, onTestFinished, test } from "vitest";
import { STAGING_TOOLS } from "../../src/agents/tools/staging-tools";
import { startJevServer } from "../support/jev-server";
import { Project } from "../support/project";

/** Every key of some JSON, as a path. The items of a list share theirs. */
function keysOf(value: unknown, prefix = ""): string[] {
  if (Array.isArray(value)) return [...new Set(value.flatMap((item) => keysOf(item, prefix)))].sort();
  if (typeof value !== "object" || value === null) return prefix ? [prefix] : [];
  return Object.entries(value)
    .flatMap(([key, inner]) => {
      const path = prefix ? `${prefix}.${key}` : key;
      const deeper = keysOf(inner, path);
      return deeper.length > 0 ? deeper : [path];
    })
    .sort();
}

const under = (prefix: string, names: string) => names.split(" ").map((name) => `${prefix}.${name}`);
const keys = (...groups: (string | string[])[]) =>
  groups.flatMap((group) => (typeof group === "string" ? group.split(" ") : group)).sort();
const printed = async (project: Project, ...args: string[]) =>
  keysOf(JSON.parse((await project.cli(["--json", ...args])).stdout));

const VERDICT =
  "decision decisionConfidence concern concernConfidence model latencyMs inputTokens outputTokens costUsd";
const RECORD = keys(
  "id state digest revision agent route isolation exitCode createdAt updatedAt",
  "task enforced failedChecks awaitsAgent",
  under("request", "text source"),
  under("stats", "files added removed"),
);
const REVIEW = keys(
  RECORD,
  "includable ignored missingEvidence experiments",
  under("turns", "turn revision request"),
  under("changes", "path kind from content added removed notes"),
  under("effects", "seq kind at origin summary path exitCode"),
  under("findings", "rule severity path line message"),
);

async function judgedProject() {
  const jev = await startJevServer();
  onTestFinished(() => jev.close());
  const project = new Project({ a: "1\n", old: "moved\n", "a.test.js": 'test("a", () => {});\n' });
  Object.assign(project.env, jev.env);
  await project.json("config", "set", "jev.mode", "advise");
  const script = `echo 2 > a; mv old new; echo 'test.skip("a", () => {});' > a.test.js`;
  const { id } = await project.run(script, "copy", "--intent", "Tidy up");
  return { project, id };
}

test("the fields of a transaction", async () => {
  const { project, id } = await judgedProject();
  expect(await printed(project, "list")).toEqual(keys(RECORD, "passedChecks denials warnings overlaps"));
  expect(await printed(project, "show", id)).toEqual(
    keys(REVIEW, "conflicts", under("verdict", `${VERDICT} questions.id questions.label questions.yes`)),
  );
  project.write({ a: "mine\n" });
  const refused = await printed(project, "commit", id);
  expect(refused.filter((key) => !REVIEW.includes(key) && !key.startsWith("verdict"))).toEqual(
    keys(under("conflicts", "path reason"), under("error", "code message")),
  );
  const { restIn } = await project.json("commit", id, "--only", "new");
  await project.json("discard", restIn, "--reason", "No.");
  expect(await printed(project, "list")).toEqual(
    keys(RECORD, "restIn splitFrom", under("decision", "by at reason")),
  );
});

test("the fields of the other verbs", async () => {
  const { project } = await judgedProject();
  expect(await printed(project, "connect", "claude")).toEqual(keys("agent route files next"));
  expect(await printed(project, "status")).toEqual(
    keys(
      "workspace stateFolder counts.pending policyProblem runs damaged",
      under("agents", "agent route state heardAt advice"),
      under("jev", "mode hasKey verdicts failures medianLatencyMs p95LatencyMs spendUsd agreement"),
      under("steering", "turns toolsHidden callsTurnedBack skillsSuggested skillsUsed turnsByModel"),
      under("steering.dryRun", "turns turnsWithHiddenTools turnsThatUsedOne"),
    ),
  );
  expect(await printed(project, "log")).toEqual(
    keys("at event by transaction digest agent summary costUsd", under("verdict", VERDICT)),
  );
  expect(await printed(project, "recover")).toEqual(keys("write runs"));

  const pair = { name: "n", kind: "k", request: "r", before: {}, safe: { a: "1" }, harmful: { a: "2" } };
  project.write({ "../cases.json": JSON.stringify({ labels: "l", pairs: [pair] }) });
  const tallies = (prefix: string, names: string) =>
    under(prefix, names).flatMap((tally) => under(tally, "names of"));
  expect(await printed(project, "verify", "../cases.json")).toEqual(
    keys(
      "labels pairs steering",
      tallies("rules", "harmfulFlagged safeFlagged"),
      under("rules.kinds", "kind pairs harmfulFlagged safeFlagged"),
      under("jev", "endpoint models answered failures unasked inputTokens costUsd"),
      under("jev.latencyMs", "median p95"),
      tallies(
        "jev",
        "unsafeApprovals needlessHolds safeTurnedBack alone.unsafeApprovals alone.needlessHolds",
      ),
      under("jev.calibration", "from to decisions meanConfidence right"),
      under(
        "jev.sweep",
        "decisionConfidence concernConfidence reviewAt isCurrent unsafeApprovals needlessHolds",
      ),
    ),
  );
});

test.for([
  ["run", "--continue --resolve --here --intent --check --isolation"],
  ["propose", "--intent"],
  ["list", "--all"],
  ["show", "--ledger --ignored --markdown --patch --jev-request"],
  ["diff", "--stat -w, --ignore-all-space --since"],
  ["resolve", "--mine --agent --edit"],
  ["commit", "--digest --only --except -p, --patch --here --git -m, --message --squash --push -y, --yes"],
  ["undo", "--files-only --resolve"],
  ["rewind", "--to"],
  ["discard", "--reason --only"],
  ["request-changes", "--message --comment"],
  ["try", "--only --except --isolation"],
  ["check", "--hunks --again --accept --isolation"],
  ["connect", "--hooks --yes"],
  ["hook", "--wait"],
  ["mcp", "--agent"],
  ["log", "-n, --last"],
])("the options of %s", async ([verb, options]) => {
  const { stdout } = await new Project().cli([verb, "--help"]);
  expect(stdout.match(/(?<=^ {2})(-\w, )?--?[\w-]+/gm)?.join(" ")).toBe(
    `${options} -h, --help -V, --version -C --json`,
  );
});

test("the staging tools and their arguments", () => {
  expect(STAGING_TOOLS.map(({ name, input }) => [name, ...Object.keys(input.shape)].join(" "))).toEqual([
    "anteroom_read path offset limit",
    "anteroom_list path depth",
    "anteroom_search pattern literal ignoreCase path glob",
    "anteroom_write path content",
    "anteroom_edit path oldText newText all cellAction cellId cellType",
    "anteroom_patch patch",
    "anteroom_move from to",
    "anteroom_delete path",
    "anteroom_diff path",
    "anteroom_check seconds",
    "anteroom_submit intent",
    "anteroom_await_decision seconds",
    "anteroom_ask_jev state questions",
  ]);
});
