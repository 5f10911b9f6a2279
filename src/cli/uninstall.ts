// The editor runs this once the extension has been uninstalled.
import { disconnectAll } from "../agents/connect/connect";
import { messageOf } from "../model/errors";
import { locateStateFolder } from "../store/state-folder";

void disconnectAll(locateStateFolder(), __dirname).then((failures) => {
  for (const failure of failures) process.stderr.write(`anteroom: ${messageOf(failure)}\n`);
  process.exitCode = failures.length > 0 ? 1 : 0;
});
