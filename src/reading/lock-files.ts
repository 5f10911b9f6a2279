import type { DiffLine } from "../model/file-diff";
import { addTo } from "../model/maps";
import { foldPath, nameOf } from "../model/paths";
import type { Edit, Foldable, Found } from "./folding";

/** The line that starts a package's entry, and where in the entry its name and version are. */
interface Format {
  start: RegExp;
  name: RegExp;
  version: RegExp;
}

const NPM = /^\s+"(?:[^"]*\/)?node_modules\/([^"]+)": \{/;
const YARN = /^"?(@?[^@\s"#]+)@.*:$/m;
const PNPM = /^ {2}'?\/?(@?[^@\s']+)@|^ {6}'?([^\s']+)'?:$/m;
const GEM = /^ {4}(\S+) \(/;
const GO = /^(\S+) v/;
const FORMATS: [RegExp, Format][] = [
  [/^(package-lock|npm-shrinkwrap)\.json$/, { start: NPM, name: NPM, version: /"version": "([^"]+)"/ }],
  [/^yarn\.lock$/, { start: YARN, name: YARN, version: /^ {2}version:? "?([^"\s]+)/m }],
  [/^pnpm-lock\.yaml$/, { start: PNPM, name: PNPM, version: /(?:\w@|^ {8}version: )([^\s(':]+)/m }],
  [/^gemfile\.lock$/, { start: GEM, name: GEM, version: /\(([^)]+)\)/ }],
  [/^go\.sum$/, { start: GO, name: GO, version: / (v[^\s/]+)/ }],
  [
    /^(cargo|poetry|uv|pdm)\.lock$/,
    { start: /^\[\[package\]\]/, name: /^name = "([^"]+)"/m, version: /^version = "([^"]+)"/m },
  ],
];
const ORIGIN = /[a-z+]{2,20}:\/\/[^/\s"']*/g;
/** Links for people, from which nothing is fetched. */
const NO_SOURCE = /^\s*"(url|funding|deprecated)":/;
const RUNS_CODE = /hasInstallScript|requiresBuild/;

interface Entry {
  name: string;
  version: string;
  /** Without the comma that depends on what follows it. */
  text: string;
}

/**
 * A lock file as the packages that come, go and change version. Whatever else changes stays outside: another
 * checksum for the same version, a source other than the usual one, a script that runs on install.
 */
export function lockChangesIn(files: readonly Foldable[]): Found[] {
  return files.flatMap((file) => {
    const format = FORMATS.find(([name]) => name.test(nameOf(foldPath(file.diff.path))))?.[1];
    return (format && lockChangeOf(file, format)) ?? [];
  });
}

function lockChangeOf(file: Foldable, format: Format): Found | undefined {
  const [oldText, newText] = [file.textOf("before"), file.textOf("after")];
  const [before, after] = [entriesByLine(oldText, format), entriesByLine(newText, format)];
  const [oldVersions, newVersions] = [versionsIn(before), versionsIn(after)];
  const changes = new Map<string, string[]>();
  const changed = new Set<string>();
  for (const name of new Set([...newVersions.keys(), ...oldVersions.keys()])) {
    const [was = [], is = []] = [oldVersions.get(name), newVersions.get(name)];
    const gone = was.filter((version) => !is.includes(version)).join(", ");
    const come = is.filter((version) => !was.includes(version)).join(", ");
    if (gone && come) addTo(changes, "bumped", [`${name} ${gone} to ${come}`]);
    else if (gone || come) addTo(changes, come ? "added" : "removed", [`${name} ${gone}${come}`]);
    if (gone || come) changed.add(name);
  }
  if (changed.size === 0) return undefined;

  const origin = commonest(oldText.match(ORIGIN) ?? newText.match(ORIGIN) ?? []);
  const sides = {
    removed: { entries: before, otherVersions: newVersions, otherTexts: textsOf(after) },
    added: { entries: after, otherVersions: oldVersions, otherTexts: textsOf(before) },
  };
  const isExplained = ({ kind, text, oldLine, newLine }: DiffLine): boolean => {
    const { entries, otherVersions, otherTexts } = sides[kind === "added" ? kind : "removed"];
    const entry = entries[(oldLine ?? newLine ?? 0) - 1];
    // The comparison may have lined up one entry's lines with its neighbour's.
    if (entry && otherTexts.has(entry.text)) return true;
    const origins = NO_SOURCE.test(text) ? [] : (text.match(ORIGIN) ?? []);
    if (kind === "added" && (RUNS_CODE.test(text) || origins.some((each) => each !== origin))) return false;
    if (entry && !otherVersions.get(entry.name)?.includes(entry.version)) return true;
    const [dependency] = /@?\w[^\s"':,]*/.exec(text) ?? [];
    return dependency === undefined || (changed.has(dependency) && origins.length === 0);
  };
  const commas = new Set(file.edits.flatMap(lastOfListIn));
  const lines = [...file.free].filter((line) => commas.has(line) || isExplained(line));
  if (lines.length === 0) return undefined;

  const kinds = ["added", "removed", "bumped"].filter((kind) => changes.has(kind));
  const tally = kinds.map((kind) => `${changes.get(kind)?.length} ${kind}`).join(", ");
  const source = origin && !oldText.includes(origin) ? `, from ${origin}` : "";
  return {
    kind: "lock",
    title: `Packages in ${file.diff.path}: ${tally}${source}`,
    details: kinds.flatMap((kind) => changes.get(kind)?.map((change) => `${kind} ${change}`) ?? []),
    lines: new Map([[file, lines]]),
  };
}

/** A line that only gains or loses its comma, as the list goes on or ends after it. */
function lastOfListIn({ removed, added }: Edit): DiffLine[] {
  const pairs = (shorter: DiffLine | undefined, others: DiffLine[]): DiffLine[] => {
    const longer = others.find(({ text }) => text === `${shorter?.text},`);
    return shorter && longer ? [shorter, longer] : [];
  };
  return [...pairs(removed.at(-1), added), ...pairs(added.at(-1), removed)];
}

/** An entry runs up to the next one, or to a line that is indented less than its own first. */
function entriesByLine(text: string, format: Format): (Entry | undefined)[] {
  const groups: { lines: string[]; indent?: number }[] = [];
  for (const line of text.split(/\r?\n/)) {
    const [last, indent] = [groups.at(-1), line.search(/\S/)];
    if (format.start.test(line)) groups.push({ lines: [line], indent });
    else if (last && (indent === -1 || indent >= (last.indent ?? 0))) last.lines.push(line);
    else groups.push({ lines: [line] });
  }
  return groups.flatMap(({ lines, indent }) => {
    const whole = lines.join("\n").trimEnd().replace(/,$/, "");
    const [name, version] = [format.name, format.version].map((part) => part.exec(whole)?.slice(1).join(""));
    const entry = indent !== undefined && name && version ? { name, version, text: whole } : undefined;
    return lines.map(() => entry);
  });
}

function versionsIn(entries: readonly (Entry | undefined)[]): Map<string, string[]> {
  const versions = new Map<string, string[]>();
  for (const entry of new Set(entries))
    if (entry && !versions.get(entry.name)?.includes(entry.version))
      addTo(versions, entry.name, [entry.version]);
  return versions;
}

function textsOf(entries: readonly (Entry | undefined)[]): Set<string | undefined> {
  return new Set(entries.map((entry) => entry?.text));
}

function commonest(items: readonly string[]): string | undefined {
  const tally = new Map<string, number>();
  for (const item of items) tally.set(item, (tally.get(item) ?? 0) + 1);
  return [...tally].sort(([, a], [, b]) => b - a)[0]?.[0];
}
