import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";

export function Icon({
  name,
  tone = "",
  label,
}: {
  name: string;
  tone?: string;
  label?: string;
}): JSX.Element {
  const classes = `codicon codicon-${name} ${name === "loading" ? "spinning" : ""} ${tone}`;
  if (label === undefined) return <span class={classes} aria-hidden="true" />;
  return <span class={classes} role="img" aria-label={label} title={label} />;
}

export interface ButtonProps {
  look?: "primary" | "secondary" | "quiet" | "link";
  icon?: string;
  /** The name of a button whose text does not say it all. */
  label?: string;
  hint?: string;
  pressed?: boolean;
  /** It stays focusable, so that a keyboard user does not lose their place. */
  disabled?: boolean;
  children?: ComponentChildren;
}

export function Button(props: ButtonProps & { onClick: (event: MouseEvent) => void }): JSX.Element {
  return (
    <button
      type="button"
      class={`button ${props.look ?? "secondary"}`}
      aria-label={props.label}
      aria-pressed={props.pressed}
      aria-disabled={props.disabled}
      title={props.hint ?? props.label}
      onClick={props.disabled ? undefined : props.onClick}
    >
      {props.icon && <Icon name={props.icon} />}
      {props.children}
    </button>
  );
}

export type Tick = boolean | "mixed";

interface CheckboxProps {
  label: string;
  value: Tick;
  hint?: string;
  disabled?: boolean;
  onChange(ticked: boolean): void;
  children?: ComponentChildren;
}

export function Checkbox({ label, value, hint, disabled, onChange, children }: CheckboxProps): JSX.Element {
  return (
    <label class="checkbox" title={hint}>
      <input
        type="checkbox"
        aria-label={label}
        checked={value === true}
        indeterminate={value === "mixed"}
        disabled={disabled}
        onChange={(): void => onChange(value !== true)}
      />
      {children}
    </label>
  );
}

interface ShortListProps<Item> {
  items: readonly Item[];
  /** How many show at first. */
  first: number;
  class?: string;
  children(item: Item): ComponentChildren;
}

const MORE_AT_ONCE = 200;

/** A list that may be thousands long, and shows more when asked. */
export function ShortList<Item>(props: ShortListProps<Item>): JSX.Element {
  const [asked, setAsked] = useState(props.first);
  // The button would take as much room as one last item.
  const shown = props.items.length === asked + 1 ? asked + 1 : asked;
  const left = props.items.length - shown;
  return (
    <>
      <ul class={props.class ?? "entries"}>
        {props.items.slice(0, shown).map((item, index) => (
          <li key={index}>{props.children(item)}</li>
        ))}
      </ul>
      {left > 0 && (
        <Button look="link" onClick={(): void => setAsked(shown + MORE_AT_ONCE)}>
          {left > MORE_AT_ONCE
            ? `Show ${MORE_AT_ONCE} of ${left.toLocaleString("en-US")} more`
            : `Show ${left} more`}
        </Button>
      )}
    </>
  );
}
