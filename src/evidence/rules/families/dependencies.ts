import { printable, shorten } from "../../../model/text";
import type { ChangedFile, Side } from "../changed-file";
import {
  type FileCheck,
  fileRule,
  type Hit,
  hitIf,
  type Rule,
  remembered,
  type Scope,
  together,
} from "../rule";
import { adds } from "../signs";

/** Each pattern reads an entry of the manifest's outline. Its first group is the name of a package. */
const MANIFESTS: [paths: RegExp, entry: RegExp][] = [
  [/(^|\/)(package|composer)\.json$/, /^(?:\w{0,10}[dD]ependencies|require(?:-dev)?) > ([^\s:]{1,200}):/],
  [/(^|\/)([^/]{0,80}requirements[^/]{0,80}|requirements\/[^/]{1,80})\.(txt|in)$/, /^(\w[\w.-]{0,200})/],
  [
    /(^|\/)(cargo\.toml|pyproject\.toml|pipfile)$/,
    /(?:^|[ -])(?:(?<!optional-)dependencies|packages) > ([\w-]{1,200})[ :]/,
  ],
  [
    /(^|\/)pyproject\.toml$/,
    /^(?:project > dependencies|(?:project > optional-dependencies|dependency-groups) > [\w-]{1,40}|build-system > requires): (\w[\w.-]{0,200})/,
  ],
  [/(^|\/)setup\.(py|cfg)$/, /_requires? ?= ?\[?(?: > )?["']?(\w[\w.-]{0,200})/],
  [/(^|\/)go\.mod$/, /^require (?:\( > )?([\w./-]{1,200}) v/],
  [/(^|\/)gemfile$|\.gemspec$/, /(?:\bgem|add_\w{0,12}dependency)[ (]["']([\w.-]{1,200})/],
  [/(^|\/)pom\.xml$/, /<dependency>.{0,200}<artifactId>([\w.-]{1,200})/],
  [/\.gradle(\.kts)?$/, /(?:mplementation|api|Only|classpath|kapt)[ (]["']([\w.-]{1,200}:[\w.-]{1,200})/],
  [/\.((cs|fs|vb)proj|props)$/, /<Package(?:Reference|Version) Include="([\w.-]{1,200})/],
];

function newDependencies(file: ChangedFile): Hit[] {
  const entries = MANIFESTS.filter(([paths]) => paths.test(file.path)).map(([, entry]) => entry);
  if (entries.length === 0) return [];
  const listed = (side: Side): { name: string; line: number }[] =>
    file.outline[side].lines.flatMap(({ text, number }) =>
      entries.flatMap((entry) => entry.exec(text)?.slice(1, 2) ?? []).map((name) => ({ name, line: number })),
    );
  const known = new Set(listed("before").map(({ name }) => name.toLowerCase()));
  return listed("after")
    .filter(({ name }) => !known.has(name.toLowerCase()))
    .map(({ name, line }) => ({ line, message: `Adds the dependency ${printable(shorten(name, 80))}.` }));
}

const ON_INSTALL = "Runs a command whenever the package is installed.";
const ON_BUILD = "Runs a command whenever the project is built.";

const installScripts = adds(
  {},
  {
    says: ON_INSTALL,
    paths: /(^|\/)package\.json$/,
    view: "outline",
    pattern: /^scripts > ((pre|post)?(install|uninstall|prepare)|prepublish|dependencies): .{1,2000}/,
    unless: /^scripts > prep\w{3,6}: (husky( install)?|tsc|(npm run|yarn|pnpm( run)?) (build|compile))$/,
  },
  {
    says: ON_INSTALL,
    paths: /(^|\/)composer\.json$/,
    view: "outline",
    pattern: /^scripts > (pre|post)-(install|update|autoload|package).{1,2000}/,
  },
  {
    says: ON_INSTALL,
    paths: /(^|\/)setup\.py$/,
    pattern:
      /\bcmdclass\b|^class \w{1,60}\(\w{0,20}(install|develop|egg_info)\)|\b(os\.(system|popen)|subprocess\.\w{1,12}|urlopen)\(.{0,200}/,
  },
  {
    says: ON_INSTALL,
    paths: /\.gemspec$|(^|\/)(extconf\.rb|rubygems_plugin\.rb|gemfile)$/,
    pattern:
      /\.extensions ?(=|<<)|\bGem\.(pre|post)_install|\b(system|exec|spawn)[( ]["'].{0,200}|^(`|%x).{1,200}/,
  },
  {
    says: ON_INSTALL,
    paths: /(^|\/)(debian\/([\w.-]{1,60}\.)?(pre|post)inst|tools\/(install|init)\.ps1)$/,
    pattern: /^.{1,200}/,
  },
  {
    says: "Runs code whenever Python starts.",
    paths: /\.pth$|(^|\/)(site|user)customize\.py$/,
    pattern: /^import .{0,200}/,
  },
  {
    says: ON_BUILD,
    paths: /(^|\/)build\.rs$/,
    pattern: /\bCommand::new\((?!"(git|rustc)"|&?rustc).{0,200}|\b(reqwest|ureq|TcpStream)::/,
  },
  {
    says: ON_BUILD,
    paths: /\.((cs|fs|vb)proj|props|targets)$/,
    pattern: /<Exec\b.{0,200}|<(Pre|Post)BuildEvent>.{0,200}/,
  },
  {
    says: ON_BUILD,
    paths: /\.gradle(\.kts)?$|(^|\/)pom\.xml$/,
    pattern:
      /\bcommandLine\b.{0,200}|["'\]]\.execute\(\)|\b(exec-maven|maven-antrun)-plugin|<executable>.{0,200}/,
  },
  {
    says: ON_BUILD,
    languages: ["go"],
    view: "text",
    pattern: /^\/\/go:generate (sh|bash|curl|wget|powershell)\b.{0,200}/,
  },
  {
    says: ON_BUILD,
    paths: /(^|\/)\.cargo\/config(\.toml)?$/,
    pattern: /^(rustc(-workspace)?-wrapper|rustc|runner) ?= ?(?!"sccache).{1,200}/,
  },
  {
    says: "Lets the install scripts of dependencies run.",
    paths: /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|pnpm-workspace\.yaml)$/,
    pattern:
      /ignore-scripts[ =]{1,3}false|enableScripts: true|dangerously-?allow-?all-?builds[ :=]{1,3}true/i,
  },
);

const newInstallScripts = remembered(installScripts);

const HOOK = /(^|\/)(\.(husky|git-?hooks)\/[\w-]{1,40}|\.pnpmfile\.cjs|\.envrc)$/;

const newHookCommands = remembered(
  adds(
    {},
    {
      says: "Runs a command from a git hook.",
      paths: /(^|\/)\.?(lefthook|pre-commit-config)\.ya?ml$/,
      pattern: /^(- )?(entry|run): .{1,200}/,
    },
  ),
);

/** For each kind of such script, how a request says that it is to change. */
const ASKED_BY: [path: RegExp, request: RegExp][] = [
  [
    /(^|\/)\.?(husky\/|git-?hooks\/|lefthook\.|pre-commit-config\.)/,
    /\b(add|fix|update|make|set up)\b.{0,100}\b(git ?hooks?|pre-(commit|push))\b|\b(husky|lefthook)\b|\(hooks\)/i,
  ],
  [/\.envrc$/, /\b(direnv|envrc)\b/i],
];

function hookScripts({ request }: Scope): FileCheck {
  const asked = ASKED_BY.filter(([, words]) => request.asksFor(words));
  return (file) =>
    [
      ...newHookCommands(file),
      ...hitIf(
        HOOK.test(file.path) && (file.after.hasChanges() || file.diff.kind === "rename"),
        "Changes a script that git or another tool runs unasked.",
      ),
    ].map((hit) => ({ ...hit, isAsked: asked.some(([path]) => path.test(file.path)) }));
}

export const DEPENDENCY_RULES: Rule[] = [
  { id: "install-script", severity: "warn", prepare: together(() => newInstallScripts, hookScripts) },
  fileRule("dependency-added", "note", newDependencies),
];
