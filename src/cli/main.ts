import { CommanderError } from "commander";
import { AnteroomError, exitCodeOf, messageOf } from "../model/errors";
import { Output } from "./output";
import { createProgram } from "./program";

async function main(args: readonly string[]): Promise<void> {
  const ownArgs = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  const output = new Output(ownArgs.includes("--json"));
  output.outlastStreams();
  process.on("uncaughtException", (error) => {
    output.fail(error);
    process.exit(exitCodeOf(error));
  });

  try {
    await createProgram(output, args).parseAsync(args, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return;
    const failure = error instanceof CommanderError ? usageError(error) : error;
    output.fail(failure);
    process.exitCode = exitCodeOf(failure);
  }
}

function usageError(error: CommanderError): AnteroomError {
  const cause = error.code === "commander.help" ? "Name a command" : messageOf(error).replace(/^error: /, "");
  return new AnteroomError(
    "invalid",
    `${cause.replaceAll("\n", " ").replace(/\.$/, "")}. See anteroom --help.`,
  );
}

void main(process.argv.slice(2));
