import type { ComponentChildren, JSX } from "preact";
import { Button, Icon } from "../controls";
import type { Notes } from "../memory";
import { usePanel } from "../panel";

export function Section({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

interface SummaryProps {
  icon: string;
  tone?: string;
  /** The words of the link to the tab that has the rest. */
  link: string;
  tab?: Notes["tab"];
  children: ComponentChildren;
}

/** One line of the overview. */
export function Summary({ icon, tone, link, tab = "details", children }: SummaryProps): JSX.Element {
  const { note } = usePanel();

  function open(): void {
    note({ tab });
    document.getElementById(`tab-${tab}`)?.focus();
  }

  return (
    <div class="entry">
      <Icon name={icon} tone={tone} />
      <p>
        {children}{" "}
        <Button look="link" onClick={open}>
          {link}
        </Button>
      </p>
    </div>
  );
}
