import { InvalidArgumentError, Option } from "commander";

export function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number above zero.");
  return Number(text);
}

export function isolationOption(): Option {
  return new Option("--isolation <kind>", "mount needs Linux and bubblewrap; auto takes it where it works")
    .choices(["auto", "mount", "copy"])
    .default("auto");
}

/** `advice` is for anything but a number above zero. */
export function secondsParser(advice = "It must be a number above zero."): (text: string) => number {
  return (text) => {
    if (!(Number(text) > 0)) throw new InvalidArgumentError(advice);
    return Number(text);
  };
}
