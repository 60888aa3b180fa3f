import type { Schemas } from "../api/client";
import { Term } from "../components/Term";
import { percent } from "../format";
import { spotName } from "../proteins/format";
import { useFirstFew } from "../proteins/useFirstFew";
import { FeatureButton } from "./FeatureChoices";
import { featureName, namedFirst, strengthOf, strongestSpots } from "./onProtein";

const SHOWN_AT_FIRST = 4;

export function NotableFeatures({ sequence, features }: { sequence: string; features: Schemas["RankedFeature"][] }) {
  const { shown, more } = useFirstFew(namedFirst(features), SHOWN_AT_FIRST);
  return (
    features.length > 0 && (
      <section aria-label="Notable features">
        <h2>
          Notable features <small>strong here, and rare elsewhere</small>
        </h2>
        <table className="choices notable">
          <thead>
            <tr>
              <th>Where it usually fires, which is not a call</th>
              <th>Peak</th>
              <th className="number">
                <Term name="Strength" />
              </th>
            </tr>
          </thead>
          <tbody>
            {shown.map((feature) => (
              <tr key={feature.id}>
                <td>
                  <FeatureButton feature={feature}>{featureName(feature)}</FeatureButton>
                </td>
                <td>{spotName(sequence, strongestSpots(feature)[0] ?? [])}</td>
                <td className="number">{percent(strengthOf(feature) ?? 1)}</td>
              </tr>
            ))}
          </tbody>
        </table>
        {more}
      </section>
    )
  );
}
