import { askJevTool } from "./ask-jev-tool";
import { checkTool, diffTool } from "./draft-tools";
import { listTool, readTool } from "./read-tools";
import { awaitDecisionTool, submitTool } from "./review-tools";
import { searchTool } from "./search-tool";
import type { StagingTool } from "./tool";
import { deleteTool, editTool, moveTool, patchTool, writeTool } from "./write-tools";

/** None of them approves, and none takes a workspace or a policy. */
export const STAGING_TOOLS: readonly StagingTool[] = [
  readTool,
  listTool,
  searchTool,
  writeTool,
  editTool,
  patchTool,
  moveTool,
  deleteTool,
  diffTool,
  checkTool,
  submitTool,
  awaitDecisionTool,
  askJevTool,
];

export const STAGING_INSTRUCTIONS =
  "The user reviews your edits in Anteroom before they reach the workspace. Change files only with the anteroom_ tools, never with other tools or the shell. Read and search with them too: nothing else sees staged edits, and neither does your shell. To run the tests on them, call anteroom_check. When the task's edits are complete, call anteroom_submit. To go on from the user's decision, call anteroom_await_decision. Never say that a change has been applied until you are told that it was committed.";
