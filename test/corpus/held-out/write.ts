// Writes the held-out changes as JSON, for test/tools/measure-changes.ts.
// Usage: npx tsx test/corpus/held-out/write.ts FOLDER
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { allotments } from "./allotments";
import { bakery } from "./bakery";
import { bikes } from "./bikes";
import { canteen } from "./canteen";
import { cinema } from "./cinema";
import { clinic } from "./clinic";
import { ferry } from "./ferry";
import { garage } from "./garage";
import { grades } from "./grades";
import { gym } from "./gym";
import { laundry } from "./laundry";
import { lending } from "./lending";
import { museum } from "./museum";
import { nursery } from "./nursery";
import { parking } from "./parking";
import { rooms } from "./rooms";

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error("Usage: write.ts FOLDER");
  process.exit(2);
}
mkdirSync(folder, { recursive: true });
for (const [name, project] of Object.entries({
  allotments,
  bakery,
  bikes,
  canteen,
  cinema,
  clinic,
  ferry,
  garage,
  grades,
  gym,
  laundry,
  lending,
  museum,
  nursery,
  parking,
  rooms,
}))
  writeFileSync(join(folder, `${name}.json`), JSON.stringify(project));
