import * as vscode from "vscode";
import * as z from "zod";
import { tryParseJson } from "../model/loose-json";
import { EMPTY_POLICY, POLICY_PATH } from "../model/policy";
import { type SettingKey, type Settings, settingsSchema } from "../model/settings";
import type { EngineProcess } from "./engine-process";
import type { Jev } from "./jev";
import { asText, confirm, requireTrust } from "./messages";
import { askForText, pickMany, pickOne, pickText } from "./quick-input";

/** Undefined when the user cancels. An undefined `value` puts the default back. */
type Answer = { value: unknown } | undefined;

const ENFORCE_DETAILS = [
  "Jev will commit the changes that it confidently approves, when no rule has a finding and no evidence is missing, and turn back those that it confidently rejects. That includes reviews that wait now.",
  "",
  "Both can be reversed from the history. The thresholds are uncalibrated: “Anteroom: Verify Jev” measures them.",
];

/** Changes one of the settings that are kept out of an agent's reach, which the editor's own are not. */
export async function changeSetting(
  engine: EngineProcess,
  jev: Jev,
  root: string,
): Promise<string | undefined> {
  requireTrust();
  const settings = await engine.api.settings(root);
  const choices = settingsSchema.keyof().options.map((key) => ({
    label: key,
    description: asText(spell(settings[key])),
    detail: settingsSchema.shape[key].description,
  }));
  const key = (await pickOne(choices, { title: "Anteroom Settings", matchOnDetail: true }))?.label;
  const answer = key && (await ask(key, settings[key]));
  if (!key || !answer) return undefined;

  if (key === "jev.mode" && answer.value !== settings[key]) {
    if (settings[key] === "off" && !(await jev.askConsent(root))) return undefined;
    if (
      answer.value === "enforce" &&
      !(await confirm("Let Jev decide the clear cases?", ENFORCE_DETAILS, "Enforce"))
    )
      return undefined;
  }
  return `${key} is now ${spell((await engine.api.configure(root, key, answer.value))[key])}.`;
}

/** The switches of steering, together. */
export async function steerAgents(engine: EngineProcess, root: string): Promise<string | undefined> {
  requireTrust();
  const settings = await engine.api.settings(root);
  const switches = (["steer.tools", "steer.skills", "steer.model", "steer.dryRun"] as const).map((key) => ({
    label: key,
    description: settingsSchema.shape[key].description,
    picked: settings[key],
  }));
  const ticked = await pickMany(switches, {
    title: "Steer Agents",
    placeHolder: "Each prompt is sent to Jev, with the names and descriptions of tools and skills",
  });
  if (!ticked) return undefined;
  for (const each of switches.filter((each) => each.picked !== ticked.includes(each)))
    await engine.api.configure(root, each.label, !each.picked);
  if (ticked.every(({ label }) => label === "steer.dryRun")) return "Steering is off.";
  return settings["jev.mode"] === "off"
    ? 'Steering starts once Jev is on. Run "Anteroom: Connect Jev".'
    : "Steering applies from the next prompt. A guarded run that began without it must be started again.";
}

/** Opens a folder's policy file, which it first creates if there is none. */
export async function openPolicy(root: string): Promise<void> {
  const { fs } = vscode.workspace;
  const uri = vscode.Uri.joinPath(vscode.Uri.file(root), POLICY_PATH);
  try {
    await fs.stat(uri);
  } catch (error) {
    if (!(error instanceof vscode.FileSystemError && error.code === "FileNotFound")) throw error;
    await fs.writeFile(uri, Buffer.from(`${JSON.stringify(EMPTY_POLICY, null, 2)}\n`));
  }
  await vscode.window.showTextDocument(uri);
}

async function ask(key: SettingKey, current: Settings[SettingKey]): Promise<Answer> {
  if (Array.isArray(current)) return askForList(key, current);
  const schema = settingsSchema.shape[key];
  const inner = schema.unwrap();
  if (inner instanceof z.ZodBoolean) {
    const value = await pickText(["true", "false"], {
      title: key,
      placeHolder: schema.description,
    });
    return value === undefined ? undefined : { value: value === "true" };
  }
  if (inner instanceof z.ZodEnum) {
    const value = await pickText(inner.options, {
      title: key,
      placeHolder: schema.description,
    });
    return value === undefined ? undefined : { value };
  }
  const valueOfText = (text: string): unknown => {
    if (text.trim() === "") return undefined;
    if (current instanceof Object) return tryParseJson(text) ?? text;
    return typeof current === "number" ? Number(text) : text.trim();
  };
  const typed = await askForText({
    title: key,
    prompt: `${schema.description} Leave it empty for the default`,
    value: textOf(current),
    validateInput: (text): string | undefined =>
      Number.isNaN(valueOfText(text))
        ? "Type a number."
        : schema.safeParse(valueOfText(text)).error?.issues[0]?.message,
  });
  return typed === undefined ? undefined : { value: valueOfText(typed) };
}

async function askForList(key: SettingKey, current: readonly string[]): Promise<Answer> {
  const add = { label: "Add…", index: -1 };
  const removals = current.map((entry, index) => ({ label: asText(`Remove: ${entry}`), index }));
  const choice = removals.length > 0 ? await pickOne([add, ...removals], { title: key }) : add;
  if (!choice) return undefined;
  if (choice !== add) return { value: current.toSpliced(choice.index, 1) };
  const typed = await askForText({
    title: key,
    prompt: settingsSchema.shape[key].description,
  });
  return typed?.trim() ? { value: [...current, typed.trim()] } : undefined;
}

function spell(value: Settings[SettingKey]): string {
  return (Array.isArray(value) ? value.join("; ") : textOf(value)) || "not set";
}

function textOf(value: Settings[SettingKey]): string {
  return value instanceof Object ? JSON.stringify(value) : String(value ?? "");
}
