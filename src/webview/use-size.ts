import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** A ref for an element that is always rendered, and its size as that changes. */
export function useSize<Measured extends HTMLElement>(): [
  RefObject<Measured | null>,
  { width: number; height: number } | undefined,
] {
  const ref = useRef<Measured>(null);
  const [size, setSize] = useState<DOMRect>();
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return undefined;
    const measure = (): void => setSize(element.getBoundingClientRect());
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return (): void => observer.disconnect();
  }, []);
  return [ref, size];
}
