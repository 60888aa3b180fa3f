/** What this browser remembers. None of it is sent anywhere, but for the token. */
import { useMemo, useSyncExternalStore } from "react";

export function remembered<Value>(area: "localStorage" | "sessionStorage", name: string, empty: Value) {
  const key = `foldlens.${name}`;
  // A browser may forbid storage, or run out of it. This tab then remembers by itself.
  let unsaved: string | null = null;
  function text() {
    try {
      return unsaved ?? window[area].getItem(key);
    } catch {
      return null;
    }
  }
  const parse = (stored: string | null) => (stored === null ? empty : (JSON.parse(stored) as Value));
  function subscribe(changed: () => void) {
    addEventListener("storage", changed);
    return () => removeEventListener("storage", changed);
  }
  return {
    get: () => parse(text()),
    set(value: Value) {
      try {
        window[area].setItem(key, JSON.stringify(value));
        unsaved = null;
      } catch {
        unsaved = JSON.stringify(value);
      }
      dispatchEvent(new Event("storage"));
    },
    useValue() {
      const stored = useSyncExternalStore(subscribe, text);
      return useMemo(() => parse(stored), [stored]);
    },
  };
}

export interface Submitted {
  id: string;
  name: string;
  model: string;
  created: number;
}

export interface Draft {
  input: string;
  chain: string;
  forced: boolean;
  file?: { name: string; contents: string };
}

export const BLANK_DRAFT: Draft = { input: "", chain: "", forced: false };

export const submissions = remembered<Submitted[]>("localStorage", "submissions", []);
export const token = remembered("localStorage", "token", "");
export const tokenWanted = remembered("sessionStorage", "tokenWanted", false);
export const draft = remembered("sessionStorage", "draft", BLANK_DRAFT);
