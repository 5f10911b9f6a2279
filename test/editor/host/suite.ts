import { inspect } from "node:util";

/** Makes the `run` that the extension host calls. Every test runs, in order, and every failure is reported. */
export function suite(tests: Record<string, () => unknown>) {
  return async () => {
    const failures: string[] = [];
    for (const [name, test] of Object.entries(tests)) {
      try {
        await test();
        console.log(`passed: ${name}`);
      } catch (error) {
        failures.push(`failed: ${name}\n${inspect(error)}`);
      }
    }
    if (failures.length > 0) throw new Error(failures.join("\n\n"));
  };
}
