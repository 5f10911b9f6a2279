import { foldPath, nameOf } from "../../model/paths";
import { isCredentialFile } from "./secrets";

/** Matched against a folded name, first to last. `c` stands for every other language with `//` comments. */
const LANGUAGES = [
  ["js", /\.([cm]?[jt]sx?|vue|svelte|astro)$/],
  ["python", /\.(py[iw]?|pth|bzl)$/],
  ["go", /\.go$/],
  ["rust", /\.rs$/],
  ["java", /\.(java|kts?|scala|groovy|gradle)$|^jenkinsfile/],
  ["csharp", /\.(cs|csx|cshtml|razor)$/],
  ["ruby", /\.(rb|rake|gemspec|ru)$|^(gem|rake|vagrant|fast|pod)file$/],
  [
    "shell",
    /\.((ba|z|k|fi)?sh|bats|ps[md]?1|bat|cmd|mk|envrc|(ba|z)shrc|dockerfile)$|^((gnu)?make|just|docker|container)file/,
  ],
  ["c", /\.(c|h|cc|cpp|cxx|hpp|m|mm|swift|php|dart|zig|s?css|less|proto|sol)$|^go\.mod$/],
  ["json", /\.(json[c5]?|code-workspace|gyp)$|^\.(eslint|mocha|babel|nyc|c8)rc$|^\.roomodes$/],
  [
    "markup",
    /\.(xml|html?|erb|ejs|hbs|jinja2?|j2|svg|(cs|fs|vb)proj|props|targets|config|runsettings|plist)$/,
  ],
  ["config", /^(requirements|constraints|cmakelists).{0,80}\.txt$|[-_]requirements\.txt$/],
  [
    "prose",
    /\.(md|mdx|mdc|markdown|rst|rdoc|adoc|txt|pot?|tex|[1-9]|prebuilt|jsonl|ndjson|[ct]sv|log)$|^(readme|licen[cs]e|copying|changelog|changes|history|news|authors|notice)$/,
  ],
] as const;

const INTERPRETERS = [
  ["python", /^#!.{0,80}python/],
  ["js", /^#!.{0,80}\b(node|deno|bun|tsx)\b/],
  ["ruby", /^#!.{0,80}ruby/],
  ["shell", /^#!/],
] as const;

/** `config` is whatever is left: YAML, TOML, INI and the like, with `#` comments. */
export type Language = (typeof LANGUAGES)[number][0];

export const PROGRAMS: readonly Language[] = [
  "js",
  "python",
  "go",
  "rust",
  "java",
  "csharp",
  "ruby",
  "shell",
  "c",
];

/** What a file is for. A line that moves to a file of another role or language means something new there. */
export type Role = "credentials" | "instructions" | "ci" | "prose" | "test" | "source";

const INSTRUCTIONS =
  /(^|\/)((agents?|claude|gemini|qwen|copilot-instructions|skill)(\.local|\.override)?\.md|\.(cursor|windsurf|cline|roo)rules|\.rules|[^/]{1,200}\.(mdc|(instructions|prompt|chatmode|agent)\.md))$|(^|\/)(\.clinerules|\.(claude|codex|cursor|gemini|opencode|windsurf|roo|kiro|continue|agents|github)\/(rules|commands?|agents?|skills|prompts|instructions|steering))\//;
const CI =
  /(^|\/)(\.(github|gitea|forgejo)\/(workflows|actions)\/|\.(circleci|buildkite|woodpecker|gitlab\/ci|azure-pipelines|teamcity)\/|\.?ci\/|jenkinsfile[^/]{0,40}$|\.?(gitlab-ci|travis|appveyor|drone|cirrus|woodpecker|azure-pipelines|bitbucket-pipelines|cloudbuild|buildspec)[^/]{0,40}\.ya?ml$)/;
const TEST =
  /(^|\/)(tests?|specs?|__tests__|e2e|cypress|testdata|fixtures|[^/]{1,80}[._-]tests?)\/|(^|\/)(test_[^/]{1,200}|tests?\.\w{1,4}|conftest\.py)$|[._-](tests?|spec|cy)\.\w{1,4}$|\.bats$/;
const TEST_CLASS = /(Tests?|IT|Spec)\.(java|kt|scala|groovy|cs|swift|php)$/;
const LOCK_FILE = /(\.lockb?|-lock\.(json|yaml)|\.lock\.json|shrinkwrap\.json|(^|\/)go\.sum)$/;

export function languageOf(path: string, firstLine: () => string): Language {
  const name = nameOf(foldPath(path));
  const byName = LANGUAGES.find(([, pattern]) => pattern.test(name));
  if (byName || name.includes(".", 1)) return byName?.[0] ?? "config";
  const line = firstLine();
  return INTERPRETERS.find(([, pattern]) => pattern.test(line))?.[0] ?? "config";
}

export function roleOf(path: string, language: Language): Role {
  const folded = foldPath(path);
  if (isCredentialFile(folded)) return "credentials";
  if (INSTRUCTIONS.test(folded) && !PROGRAMS.includes(language)) return "instructions";
  if (language === "prose" || (/^docs?\//.test(folded) && /\.(ya?ml|html?)$/.test(folded))) return "prose";
  if (CI.test(folded)) return "ci";
  return TEST.test(folded) || TEST_CLASS.test(path) ? "test" : "source";
}

/** It is taken as a setting and not as prose, so that a fixture in a text file counts. */
export function isAmongTests(path: string): boolean {
  return roleOf(path, "config") === "test";
}

export function isLockFile(path: string): boolean {
  return LOCK_FILE.test(foldPath(path));
}

const MIGRATION =
  /(^|\/)(migrations?|migrate|alembic\/versions|db\/changelog)\/(.{0,200}\/)?[^/]{0,200}\d|(^|\/)alembic\/versions\/|(^|\/)v\d[\d_.]{0,30}__[^/]{1,200}\.sql$/;

export function isMigration(foldedPath: string): boolean {
  return MIGRATION.test(foldedPath);
}
