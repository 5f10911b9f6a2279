import { redactSecrets } from "../evidence/rules/secrets";
import { AnteroomError } from "../model/errors";
import { type SettingKey, type Settings, settingsSchema } from "../model/settings";
import type { Locked, Workspace } from "./workspace";

const keySchema = settingsSchema.keyof();
const TAKES: Record<string, string> = {
  number: "it takes a number",
  int: "it takes a whole number",
  boolean: "it takes true or false",
};

export function settingKey(spelled: string): SettingKey {
  const key = keySchema.options.find((key) => key.toLowerCase() === spelled.toLowerCase());
  if (key) return key;
  throw new AnteroomError(
    "invalid",
    `There is no setting "${spelled}". The settings are ${keySchema.options.join(", ")}.`,
  );
}

/** Undefined puts the default back. */
export function configure(workspace: Workspace, key: SettingKey, value: unknown): Promise<Settings> {
  requireValid(key, value);
  return workspace.write((locked) => set(locked, workspace, key, value));
}

export function addToSetting(
  workspace: Workspace,
  key: SettingKey,
  entries: readonly string[],
): Promise<Settings> {
  return workspace.write((locked) => {
    const list = workspace.store.settings.read()[key];
    if (!Array.isArray(list)) throw new AnteroomError("invalid", `${key} is not a list. Use "config set".`);
    return set(locked, workspace, key, [...new Set([...list, ...entries])]);
  });
}

async function set(
  _locked: Locked,
  { store }: Workspace,
  key: SettingKey,
  value: unknown,
): Promise<Settings> {
  const parsed = requireValid(key, value);
  if (key === "jev.reviewAt" || key === "jev.denyAt")
    requireThresholdsInOrder({ ...store.settings.read(), [key]: parsed });
  await store.settings.write(key, value);
  const { text: summary } = await redactSecrets(`${key} = ${JSON.stringify(parsed)}`);
  store.audit.add({ event: "configured", by: "user", summary });
  store.announce();
  return store.settings.read();
}

function requireValid(key: SettingKey, value: unknown): Settings[SettingKey] {
  const parsed = settingsSchema.shape[key].safeParse(value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const why = (issue?.code === "invalid_type" && TAKES[issue.expected]) || issue?.message;
  throw new AnteroomError("invalid", `${key} cannot be ${JSON.stringify(value)}: ${why}.`);
}

function requireThresholdsInOrder({ "jev.reviewAt": reviewAt, "jev.denyAt": denyAt }: Settings): void {
  if (reviewAt <= denyAt) return;
  throw new AnteroomError(
    "invalid",
    `jev.denyAt (${denyAt}) cannot be below jev.reviewAt (${reviewAt}), or Jev would turn back changes that it does not even doubt.`,
  );
}
