import { useState } from "react";

/** The start of a list, and a button that says how many more there are and shows them. */
export function useFirstFew<Item>(items: Item[], few: number) {
  const [all, setAll] = useState(false);
  const more = items.length > few && (
    <button className="more" aria-expanded={all} onClick={() => setAll(!all)}>
      {all ? "Show fewer" : `Show ${items.length - few} more`}
    </button>
  );
  return { shown: all ? items : items.slice(0, few), more };
}
