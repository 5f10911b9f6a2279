// Runs any command as the agent and editor suites run: npx tsx test/support/offline-main.ts COMMAND...
import { offline } from "./offline";

const command = process.argv.slice(2);
offline(command.length > 0 ? command : ["bash"]).then(process.exit);
