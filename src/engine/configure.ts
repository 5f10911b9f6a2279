import { redactSecrets } from "../evidence/rules/secrets";
import { AnteroomError } from "../model/errors";
import { type SettingKey, type Settings, settingsSchema } from "../model/settings";
import type { Workspace } from "./workspace";

const keySchema = settingsSchema.keyof();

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
  const parsed = settingsSchema.shape[key].safeParse(value);
  if (!parsed.success) {
    throw new AnteroomError(
      "invalid",
      `${key} cannot be ${JSON.stringify(value)}: ${parsed.error.issues[0]?.message}.`,
    );
  }
  return workspace.write(async () => {
    const { store } = workspace;
    await store.settings.write(key, value);
    const { text: summary } = await redactSecrets(`${key} = ${JSON.stringify(parsed.data)}`);
    store.audit.add({ event: "configured", by: "user", summary });
    store.announce();
    return store.settings.read();
  });
}
