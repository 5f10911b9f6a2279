// The answers to a hook that several agents share.

export function addContext(hookEventName: string, additionalContext: string): object {
  return { hookSpecificOutput: { hookEventName, additionalContext } };
}

export function permission(permissionDecision: string): (reason: string) => object {
  return (permissionDecisionReason) => ({
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason },
  });
}

export function blockStop(reason: string): object {
  return { decision: "block", reason };
}

/** Rejects if the agent is no longer there to read it. */
export function print(answer: object | string, stream: NodeJS.WriteStream = process.stdout): Promise<void> {
  const text = typeof answer === "string" ? answer : JSON.stringify(answer);
  return new Promise((resolve, reject) => stream.write(text, (error) => (error ? reject(error) : resolve())));
}
