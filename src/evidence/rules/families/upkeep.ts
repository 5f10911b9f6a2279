import type { ChangedFile } from "../changed-file";
import { isMigration } from "../file-kinds";
import { fileRule, type Hit, hitIf, type Rule } from "../rule";
import { adds, anyOf } from "../signs";

const suppressions = adds(
  { roles: ["source", "test", "ci"] },
  {
    says: "Suppresses a linter, type checker or scanner.",
    view: "text",
    pattern: anyOf(
      /\b(eslint|tslint|oxlint|stylelint|secretlint)-disable|\b(biome|deno-lint)-ignore|@ts-(ignore|nocheck|expect-error)|\b(istanbul|c8|v8) ignore/,
      /# ?(noqa|nosec|type: ?ignore|(pyright|mypy): ?ignore|(ruff|flake8): ?noqa|pylint: ?disable|pragma: ?(no cover|allowlist)|rubocop: ?(disable|todo)|shellcheck disable|typed: (ignore|false)|hadolint ignore)/,
      /\/\/ ?(nolint|lint:ignore|NOLINT|NOSONAR|NOPMD|ReSharper disable)|\bnosemgrep|gitleaks:allow|#!?\[allow\(|@Suppress(Warnings|FBWarnings)?\(|CHECKSTYLE:OFF/,
      /#pragma warning disable|\bSuppressMessage\(|#nullable disable|<NoWarn>/,
    ),
  },
  {
    says: "Loosens the checks of a linter or type checker.",
    paths:
      /(^|\/)([jt]sconfig[^/]{0,40}|\.?eslint[^/]{0,40}|biome\.jsonc?|mypy\.ini|pyproject\.toml|\.rubocop\.yml|[^/]{1,80}\.csproj)$/,
    pattern:
      /"(strict\w{0,30}|noImplicit\w{0,20})": ?false|["'][\w@/-]{1,80}["']: ?\[?["']off["']|^ignore_errors ?= ?[Tt]rue|^Enabled: false|<TreatWarningsAsErrors>false/,
  },
);

function editedMigration({ diff, oldPath, oldRole }: ChangedFile): Hit[] {
  const mayHaveRun = isMigration(oldPath) && oldRole === "source" && diff.before.kind === "file";
  return hitIf(
    mayHaveRun && diff.kind !== "mode",
    "Changes a migration that databases may already have run.",
  );
}

export const UPKEEP_RULES: Rule[] = [
  fileRule("check-suppressed", "note", suppressions),
  fileRule("migration-edited", "note", editedMigration),
];
