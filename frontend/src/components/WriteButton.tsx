import type { ComponentProps, MouseEvent } from "react";

/** A server nearby often answers between the two clicks of a double click, so the second must be told by itself. */
export const isRepeatedClick = (event: MouseEvent) => event.detail > 1;

/** A button that writes to the server, by itself or by submitting its form. A double click counts once. */
export function WriteButton({ onClick, ...props }: ComponentProps<"button">) {
  return (
    <button {...props} onClick={(event) => (isRepeatedClick(event) ? event.preventDefault() : onClick?.(event))} />
  );
}
