import { Term } from "../components/Term";
import { number } from "../format";
import type { Scale } from "./painting";

export function ColourRamp({ scale: { title, max, maxMeans, colour } }: { scale: Scale }) {
  const stops = [0, 0.2, 0.4, 0.6, 0.8, 1].map((share) => colour(share * max));
  return (
    <span className="scale">
      {title}: 0 <span className="ramp" style={{ background: `linear-gradient(to right, ${stops.join()})` }} />{" "}
      {number(max)}
      {maxMeans && (
        <>
          {" "}
          (<Term name={maxMeans} />)
        </>
      )}
    </span>
  );
}
