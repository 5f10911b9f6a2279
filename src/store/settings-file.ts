import * as z from "zod";
import { replaceDurably } from "../disk/files";
import { readJson } from "../disk/json";
import { DEFAULT_SETTINGS, type SettingKey, type Settings, settingsSchema } from "../model/settings";

const WAY_OUT = "Mend it, or delete it to go back to the default settings.";

/** Holds only what the user has set, so that defaults can improve, and keeps keys that it does not know. */
export class SettingsFile {
  constructor(readonly path: string) {}

  read(): Settings {
    return readJson(this.path, settingsSchema, WAY_OUT) ?? DEFAULT_SETTINGS;
  }

  /** Undefined puts the default back. */
  async write(key: SettingKey, value: unknown): Promise<void> {
    const chosen = readJson(this.path, z.record(z.string(), z.unknown()), WAY_OUT);
    await replaceDurably(this.path, `${JSON.stringify({ ...chosen, [key]: value }, null, 2)}\n`);
  }
}
