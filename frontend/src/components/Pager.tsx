import type { ReactNode } from "react";
import { Navigate, useLocation } from "react-router";

import { PAGE_SIZE } from "../api/client";
import { changedQuery } from "../browser/address";
import { useView } from "../browser/view";
import { count } from "../format";

const LARGEST_OFFSET = 2 ** 31 - 1;

/** How many items come before this page. An address that names no place in a list starts at the top. */
export function useOffset() {
  const offset = Number(useView().get("offset"));
  return Number.isInteger(offset) && offset > 0 ? Math.min(offset, LARGEST_OFFSET) : 0;
}

interface Props {
  total: number;
  noun: string;
  /** Whether `total` is still that of the list that was shown before. */
  stale?: boolean;
  children?: ReactNode;
}

/** An address past the list's end leads to its last page. */
export function Pager({ total, noun, stale, children }: Props) {
  const view = useView();
  const { search } = useLocation();
  const offset = useOffset();
  const from = (first: number) => ({ offset: first > 0 ? String(first) : undefined });
  function turn(by: number) {
    view.set(from(offset + by));
    scrollTo(0, 0);
  }
  if (offset >= total) {
    const last = PAGE_SIZE * Math.floor((total - 1) / PAGE_SIZE);
    return !stale && offset > 0 && <Navigate replace to={{ search: String(changedQuery(search, from(last))) }} />;
  }
  return (
    <div className="controls">
      <button disabled={offset === 0} onClick={() => turn(-PAGE_SIZE)}>
        Previous
      </button>
      <button disabled={offset + PAGE_SIZE >= total} onClick={() => turn(PAGE_SIZE)}>
        Next
      </button>
      <span className="muted">
        {(offset + 1).toLocaleString("en")} to {Math.min(total, offset + PAGE_SIZE).toLocaleString("en")} of{" "}
        {count(total, noun)}
      </span>
      {children}
    </div>
  );
}
