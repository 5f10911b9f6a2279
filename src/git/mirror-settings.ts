import { Git, type Repository } from "./git";
import { quoted } from "./held-pushes";

/** These say where a repository is, which a mirror has its own answer to. */
const OF_ITS_PLACE = /^(core\.(worktree|bare)$|include(if)?\.)/;

/**
 * An include can depend on where the repository is, as one that sets the user's identity for work often does.
 * Returns the settings that a fresh mirror lacks for that reason, as the text of a configuration file.
 */
export function settingsLostByMoving(real: Repository, top: string): string {
  const wanted = settingsIn(real.top);
  if (![...wanted.keys()].some((key) => key.startsWith("include"))) return "";
  const present = settingsIn(top);
  return [...wanted]
    .filter(([key]) => !OF_ITS_PLACE.test(key))
    .flatMap(([key, values]) => {
      const had = present.get(key) ?? [];
      const [, section, subsection, name] = /^([^.]+)(?:\.(.*))?\.([^.]+)$/s.exec(key) ?? [];
      const heading = `[${section}${subsection === undefined ? "" : ` ${quoted(subsection)}`}]`;
      const lost = values.filter((value) => !had.includes(value));
      // Of a setting that takes one value, the last counts.
      if ([...had, ...lost].at(-1) !== values.at(-1)) lost.push(...values.slice(-1));
      return lost.map((value) => `${heading}\n\t${name} = ${quoted(value).replaceAll("\n", "\\n")}\n`);
    })
    .join("");
}

function settingsIn(folder: string): Map<string, string[]> {
  const settings = new Map<string, string[]>();
  for (const entry of new Git(folder).paths(["config", "--list", "-z"])) {
    const [, key = "", value = "true"] = /^([^\n]*)(?:\n(.*))?$/s.exec(entry) ?? [];
    settings.set(key, [...(settings.get(key) ?? []), value]);
  }
  return settings;
}
