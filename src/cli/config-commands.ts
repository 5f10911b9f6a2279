import { join } from "node:path";
import type { Command } from "commander";
import { addToSetting, configure, settingKey } from "../engine/configure";
import { parseCases } from "../evidence/jev/cases";
import { verify } from "../evidence/jev/verify";
import { formatVerifyReport } from "../evidence/jev/verify-text";
import { tryParseJson } from "../model/loose-json";
import { DEFAULT_SETTINGS, type SettingKey, settingsSchema } from "../model/settings";
import { printable } from "../model/text";
import { readInput } from "./read-input";
import type { Session } from "./session";

const BOOLEANS = new Map(Object.entries({ true: true, on: true, false: false, off: false }));

/** The verbs that set Anteroom up. */
export function addConfigCommands(program: Command, session: Session): void {
  const { output } = session;
  const described = Object.entries(settingsSchema.shape).map(
    ([key, { description }]) => `  ${key.padEnd(24)}${description}`,
  );
  const config = program
    .command("config")
    .description("read or change this workspace's settings")
    .addHelpText("after", `\nSettings:\n${described.join("\n")}`);

  config
    .command("get")
    .description("print one setting, or all")
    .argument("[key]")
    .action(async (key: string | undefined) => {
      const settings = (await session.open()).store.settings.read();
      if (key !== undefined)
        return output.result(settings[settingKey(key)], () => [spell(settings[settingKey(key)])]);
      output.result(settings, () =>
        Object.entries(settings).map(([name, value]) => `${name.padEnd(24)}${spell(value)}`),
      );
    });

  config
    .command("set")
    .description("change a setting; a list takes several values, and no value puts the default back")
    .argument("<key>")
    .argument("[value...]")
    .action(async (spelled: string, values: string[]) => {
      const workspace = await session.openAsUser();
      const key = settingKey(spelled);
      const value = (await configure(workspace, key, valueFor(key, values)))[key];
      output.result({ [key]: value }, () => [`${key} = ${spell(value)}`]);
    });

  config
    .command("add")
    .description("add to a setting that is a list")
    .argument("<key>")
    .argument("<value...>")
    .action(async (spelled: string, values: string[]) => {
      const key = settingKey(spelled);
      const value = (await addToSetting(await session.openAsUser(), key, values))[key];
      output.result({ [key]: value }, () => [`${key} = ${spell(value)}`]);
    });

  program
    .command("verify")
    .description("measure the rules and your Jev endpoint on pairs of safe and harmful changes")
    .argument("[file]", "your own cases, in place of the built-in ones")
    .action(async (file: string | undefined) => {
      const { host, store } = await session.openAsUser();
      // Stopped in good order, so that what it has spent is counted.
      const stop = new AbortController();
      process.once("SIGINT", () => stop.abort());
      const report = await verify({
        cases: parseCases(
          await readInput(file ?? join(host.installation, "..", "media", "verify-cases.json")),
        ),
        settings: store.settings.read(),
        access: host.jevAccess(),
        store,
        signal: stop.signal,
        onProgress: (done, total): void => output.progress(`Checking case ${done} of ${total}…`),
      });
      output.result(report, () => formatVerifyReport(report).trimEnd().split("\n").map(printable));
    });
}

/** Reads what was typed as the kind of value that the setting has. */
function valueFor(key: SettingKey, values: readonly string[]): unknown {
  if (values.length === 0) return undefined;
  const typed = values.join(" ");
  const usual = DEFAULT_SETTINGS[key];
  if (typeof usual === "number")
    return typed.trim() === "" || Number.isNaN(Number(typed)) ? typed : Number(typed);
  // A list or a table may be typed as `config get` prints it.
  const json = tryParseJson(typed);
  if (Array.isArray(usual)) return Array.isArray(json) ? json : values;
  if (typeof usual === "boolean") return BOOLEANS.get(typed.toLowerCase()) ?? typed;
  return usual instanceof Object ? (json ?? typed) : typed;
}

function spell(value: unknown): string {
  return printable(typeof value === "string" ? value : JSON.stringify(value));
}
