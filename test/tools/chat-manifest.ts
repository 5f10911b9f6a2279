// The editor reads its language-model tools from package.json. `npx tsx test/tools/chat-manifest.ts` writes them there.
import { readFileSync, writeFileSync } from "node:fs";
import * as z from "zod";
import { STAGING_TOOLS } from "../../src/agents/tools/staging-tools";

export const languageModelTools = STAGING_TOOLS.map(({ name, title, description, input, isOffered }) => {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(input, { io: "input" });
  return {
    name,
    toolReferenceName: name,
    displayName: `Anteroom: ${title}`,
    modelDescription: description,
    canBeReferencedInPrompt: true,
    icon: "$(shield)",
    when: isOffered ? "isWorkspaceTrusted && anteroom.agentsMayAskJev" : "isWorkspaceTrusted",
    inputSchema,
  };
});

if (process.argv[1] === __filename) {
  const manifest = JSON.parse(readFileSync("package.json", "utf8"));
  manifest.contributes.languageModelTools = languageModelTools;
  writeFileSync("package.json", `${JSON.stringify(manifest, null, 2)}\n`);
}
