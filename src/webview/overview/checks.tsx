import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { isHeld } from "../../model/states";
import { count, listSome, shorten } from "../../model/text";
import type { Check } from "../../model/transaction";
import { Icon, ShortList } from "../controls";
import { Time } from "../labels";
import { usePanel } from "../panel";
import { Plain, Prose } from "../plain";
import { Section, Summary } from "./section";

const LONGEST_SUMMARY = 100;

/** It opens at its end, where a command says how it went. */
export function Output({ text, isOpen }: { text: string; isOpen: boolean }): JSX.Element {
  const ref = useRef<HTMLElement>(null);
  const toEnd = (): void => ref.current?.scrollTo({ top: ref.current.scrollHeight });
  useLayoutEffect(toEnd, [text]);
  return (
    <details open={isOpen} onToggle={toEnd}>
      <summary class="muted">Output</summary>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it. */}
      <samp ref={ref} class="output mono" tabIndex={0}>
        <Prose text={text.trimEnd()} />
      </samp>
    </details>
  );
}

function CheckEntry({ check: { command, at, exitCode, isCurrent, output } }: { check: Check }): JSX.Element {
  const subject = isHeld(usePanel().review.state) ? "what is ticked" : "these changes";
  const { icon, tone, outcome } =
    exitCode === undefined
      ? { icon: "loading", tone: "", outcome: "is running" }
      : exitCode === 0
        ? { icon: "pass", tone: "good", outcome: "passed" }
        : { icon: "error", tone: "deny", outcome: `failed with exit code ${exitCode}` };
  return (
    <>
      <Icon name={icon} tone={isCurrent ? tone : "muted"} />
      <div class={isCurrent ? "grows" : "grows muted"}>
        <p>
          <span class="mono">
            <Plain text={command} />
          </span>{" "}
          {isCurrent ? (
            <strong>{`${outcome} on ${subject}`}</strong>
          ) : (
            `${outcome} on other ticks or earlier files`
          )}
          <span class="muted">
            , {exitCode === undefined && "since "}
            <Time at={at} />
          </span>
        </p>
        {output && <Output text={output} isOpen={isCurrent && exitCode !== 0} />}
      </div>
    </>
  );
}

/** Each command's last run on each content, those about what would land first, and then the newest. */
export function Checks(): JSX.Element | null {
  const { checks } = usePanel().review;
  if (checks.length === 0) return null;
  const shown = checks
    .toReversed()
    .filter((check, index, all) => all.findIndex((other) => isSameTrial(check, other)) === index)
    .sort((a, b) => Number(b.isCurrent) - Number(a.isCurrent));
  return (
    <Section title="Checks">
      <ShortList items={shown} first={3}>
        {(check): JSX.Element => <CheckEntry check={check} />}
      </ShortList>
    </Section>
  );
}

export function CheckSummary(): JSX.Element | null {
  const { checks, failedChecks } = usePanel().review;
  const commandsWith = (exitCode: number | undefined): string[] => [
    ...new Set(
      checks.filter((each) => each.isCurrent && each.exitCode === exitCode).map((each) => each.command),
    ),
  ];
  const outcomes = [
    { commands: failedChecks, word: "failed", icon: "error", tone: "deny" },
    { commands: commandsWith(undefined), word: "running", icon: "loading", tone: "" },
    { commands: commandsWith(0), word: "passed", icon: "check", tone: "good" },
  ];
  const worst = outcomes.find(({ commands }) => commands.length > 0);
  if (!worst) return null;
  return (
    <Summary icon={worst.icon} tone={worst.tone} link="See the checks">
      {count(worst.commands.length, "check")} {worst.word}:{" "}
      <span class="mono">
        <Plain text={shorten(listSome(worst.commands), LONGEST_SUMMARY)} />
      </span>
    </Summary>
  );
}

function isSameTrial(a: Check, b: Check): boolean {
  return a.command === b.command && a.digest === b.digest && a.isCurrent === b.isCurrent;
}
