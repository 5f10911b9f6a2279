// `npm run test:agents`: installs the agents, then runs the suite with no network.
import { offline, runSuite, vitest } from "../../support/offline";
import { bubblewrap } from "../../support/tools";
import { INSTALLED, installAgent } from "./install";

runSuite(async () => {
  bubblewrap();
  for (const name of INSTALLED) installAgent(name);
  return offline(vitest("test/agents/vitest.config.mts", ...process.argv.slice(2)));
});
