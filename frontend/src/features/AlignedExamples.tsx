import { Link } from "react-router";

import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { number } from "../format";
import type { Scale } from "../proteins/painting";

function Letters({ window: { position, letters, values }, scale }: { window: Schemas["Window"]; scale: Scale }) {
  return (
    <td className="letters">
      <span className="muted position">{position}</span>
      {[...letters].map((letter, at) => {
        const value = values[at];
        return (
          <span
            key={at}
            className={2 * at + 1 === letters.length ? "peak" : undefined}
            style={value == null ? undefined : { borderColor: scale.colour(value) }}
          >
            {letter}
          </span>
        );
      })}
    </td>
  );
}

export function AlignedExamples({ feature, scale }: { feature: Schemas["FeatureReply"]; scale: Scale }) {
  const { to } = useView();
  const { id, stretches } = feature;
  return (
    stretches.length > 0 && (
      <section aria-label="Examples" className="wide">
        <h2>
          Examples <small>aligned at their peak. Of a weaker one, only that site is coloured.</small>
        </h2>
        <div className="scroll">
          <table className="stretches">
            <tbody>
              {stretches.map(({ protein, weak, value, windows }, row) => (
                <tr key={row}>
                  <td>
                    <Link to={to(`/proteins/${protein}`, { feature: id })}>{protein}</Link>
                  </td>
                  <td className="muted">{weak ? "weaker" : "strongest"}</td>
                  <td className="number">{number(value)}</td>
                  {windows.map((window, end) => (
                    <Letters key={end} window={window} scale={scale} />
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      </section>
    )
  );
}
