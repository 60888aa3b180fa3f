import { useSearchParams } from "react-router";

/** View state lives in the URL, so that any view can be linked to and the back button restores it. */
export function useView() {
  const [params, setParams] = useSearchParams();
  const atlas = params.get("atlas") ?? undefined;
  return {
    atlas,
    get: (name: string) => params.get(name) || undefined,
    set(changes: Record<string, string | undefined>, replace = false) {
      // The address changes before React draws it, so `params` may lack a change made a moment ago.
      const next = new URLSearchParams(location.search);
      for (const [name, value] of Object.entries(changes)) {
        if (value) next.set(name, value);
        else next.delete(name);
      }
      setParams(next, { replace });
    },
    /** A link that stays in the same atlas. */
    to(path: string, query: Record<string, string> = {}) {
      const search = String(new URLSearchParams(Object.entries({ ...query, atlas: atlas ?? "" }).filter(([, value]) => value)));
      return search ? `${path}?${search}` : path;
    },
  };
}
