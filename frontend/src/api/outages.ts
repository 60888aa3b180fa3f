/** While the server is away it is asked after, so that no message about an outage outlasts it. */
import { focusManager } from "@tanstack/react-query";

const CHECK_MILLISECONDS = 2000;
const returns = new EventTarget();
let watching = false;

/** A request that never reached the server, or that it could not take just then. */
export class Outage extends Error {}

async function check() {
  const reply = await fetch("/api/health", { cache: "no-store" }).catch(() => undefined);
  watching = false;
  if (!reply?.ok) return watchForReturn();
  // Every query that failed is asked again, as it is when the user comes back to the tab.
  focusManager.onFocus();
  returns.dispatchEvent(new Event("return"));
}

export function watchForReturn() {
  if (!watching) setTimeout(check, CHECK_MILLISECONDS);
  watching = true;
}

/** Returns the function that stops listening. */
export function onReturn(listener: () => void) {
  returns.addEventListener("return", listener);
  return () => returns.removeEventListener("return", listener);
}
