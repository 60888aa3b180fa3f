import { Term } from "../components/Term";
import type { Origin } from "./findings";

export function OriginTag({ origin }: { origin: Origin }) {
  return (
    <span className={`tag ${origin}`}>
      <Term name={origin} />
    </span>
  );
}
