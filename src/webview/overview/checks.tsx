import type { JSX } from "preact";
import { Icon, ShortList } from "../controls";
import { Time } from "../labels";
import { usePanel } from "../panel";
import { Plain } from "../plain";
import { Section } from "./section";

export function Checks(): JSX.Element | null {
  const { checks, digest } = usePanel().review;
  if (checks.length === 0) return null;
  return (
    <Section title="Checks">
      <ShortList items={checks.toReversed()} first={3}>
        {(check): JSX.Element => {
          const passed = check.exitCode === 0;
          const counts = check.digest === digest;
          return (
            <>
              <Icon name={passed ? "pass" : "error"} tone={counts ? (passed ? "good" : "deny") : ""} />
              <p>
                <span class="mono">
                  <Plain text={check.command} />
                </span>{" "}
                {passed ? "passed" : `failed with exit code ${check.exitCode}`}{" "}
                <span class="muted">
                  on {counts ? "this revision" : "a part or an earlier revision"}, <Time at={check.at} />
                </span>
              </p>
            </>
          );
        }}
      </ShortList>
    </Section>
  );
}
