import { Term } from "../components/Term";
import { number } from "../format";
import { rampColours, type Scale } from "./painting";

export function ColourRamp({ scale }: { scale: Scale }) {
  const { title, max, maxMeans } = scale;
  const stops = rampColours(scale);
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
