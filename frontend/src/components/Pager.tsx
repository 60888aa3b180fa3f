import type { ReactNode } from "react";

import { PAGE_SIZE } from "../api/client";
import { useView } from "../browser/view";
import { count } from "../format";

export function Pager({ total, noun, children }: { total: number; noun: string; children?: ReactNode }) {
  const view = useView();
  const offset = Number(view.get("offset") ?? 0);
  const turn = (by: number) => view.set({ offset: String(Math.max(0, offset + by)) });
  return (
    <div className="controls">
      <button disabled={offset === 0} onClick={() => turn(-PAGE_SIZE)}>
        Previous
      </button>
      <button disabled={offset + PAGE_SIZE >= total} onClick={() => turn(PAGE_SIZE)}>
        Next
      </button>
      <span className="muted">
        {offset + 1} to {Math.min(total, offset + PAGE_SIZE)} of {count(total, noun)}
      </span>
      {children}
    </div>
  );
}
