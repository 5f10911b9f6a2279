#!/usr/bin/env node
// The `anteroom` binary. A hook runs on every tool call, so it must not wait for the other verbs to load.
import { agentNamed } from "../agents/names";
import { runHook } from "./hook";

const [verb, name, event, flag, seconds, ...rest] = process.argv.slice(2);
const agent = agentNamed(name);
const hasUsualOptions = flag === undefined || (flag === "--wait" && Number(seconds) > 0 && rest.length === 0);

if (verb === "hook" && agent && event && !event.startsWith("-") && hasUsualOptions)
  void runHook(agent, event, flag === undefined ? undefined : Number(seconds));
else require("./commands.js");
