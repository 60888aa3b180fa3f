import { useSearchParams } from "react-router";

import { addressOf, changedQuery, type Changes } from "./address";

/** View state lives in the URL, so that any view can be linked to and the back button restores it. */
export function useView() {
  const [params, setParams] = useSearchParams();
  const atlas = params.get("atlas") ?? undefined;
  return {
    atlas,
    get: (name: string) => params.get(name) || undefined,
    // The address changes before React draws it, so `params` may lack a change made a moment ago.
    set: (changes: Changes, replace = false) => setParams(changedQuery(location.search, changes), { replace }),
    /** A link that stays in the same atlas. */
    to: (path: string, query: Changes = {}) => addressOf(path, { ...query, atlas }),
  };
}
