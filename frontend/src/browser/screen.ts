import { useEffect, useState, useSyncExternalStore, type RefObject } from "react";

const dark = matchMedia("(prefers-color-scheme: dark)");

function subscribe(changed: () => void) {
  dark.addEventListener("change", changed);
  return () => dark.removeEventListener("change", changed);
}

/** A canvas does not follow the style sheet, so it is drawn again when this changes. */
export const useDark = () => useSyncExternalStore(subscribe, () => dark.matches);

export function useWidth(element: RefObject<HTMLElement | null>) {
  const [width, setWidth] = useState(0);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, [element]);
  return width;
}
