import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { CACHE, MissingTool } from "../../support/tools";
import { type AgentName, PROFILES } from "./profiles";

const ALL = Object.keys(PROFILES) as AgentName[];

/** The agents that the common tests run with: those that ANTEROOM_TEST_AGENTS names, or all. */
export const AGENTS = z
  .array(z.enum(ALL))
  .parse(process.env.ANTEROOM_TEST_AGENTS ? process.env.ANTEROOM_TEST_AGENTS.split(",") : ALL);

/** Those whose own tests run. In CI that is every agent. */
export const INSTALLED = process.env.CI === "true" ? ALL : AGENTS;

function folderOf(name: AgentName) {
  return join(CACHE, "agents", `${name}-${PROFILES[name].version}`);
}

export function programOf(name: AgentName) {
  return join(folderOf(name), "node_modules", PROFILES[name].program);
}

export function installAgent(name: AgentName) {
  if (existsSync(programOf(name))) return;
  const spec = `${PROFILES[name].package}@${PROFILES[name].version}`;
  console.error(`Installing ${spec} into ${folderOf(name)}`);
  mkdirSync(join(CACHE, "agents"), { recursive: true });
  // Renamed once complete, so that an interrupted install is never taken for a whole one.
  const partial = mkdtempSync(`${folderOf(name)}.partial-`);
  const args = ["install", "--prefix", partial, "--ignore-scripts", "--no-audit", "--no-fund", spec];
  const { status } = spawnSync("npm", args, { stdio: ["ignore", 2, 2] });
  rmSync(status === 0 ? folderOf(name) : partial, { recursive: true, force: true });
  if (status !== 0) throw new MissingTool(`npm could not install ${spec}.`);
  renameSync(partial, folderOf(name));
}
