import type { Schemas } from "../api/client";
import { Term } from "../components/Term";
import { percent } from "../format";
import { FeatureButton } from "./FeatureChoices";
import { trackClass } from "./FeatureLink";

const SHOWN_AT_FIRST = 4;

type Props = { features: Schemas["RankedFeature"][] };

function NotableTable({ features }: Props) {
  return (
    <table className="choices notable">
      <thead>
        <tr>
          <th>Where it usually fires, which is not a call</th>
          <th>
            <Term name="Feature" />
          </th>
          <th className="number">
            <Term name="Strength" />
          </th>
        </tr>
      </thead>
      <tbody>
        {features.map((feature) => (
          <tr key={feature.id}>
            <td>
              <FeatureButton feature={feature}>{feature.label}</FeatureButton>
            </td>
            <td>
              <span className={trackClass(feature.id)}>{feature.id}</span>
            </td>
            <td className="number">{feature.atlas_max ? percent(feature.max / feature.atlas_max) : null}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function NotableFeatures({ features }: Props) {
  const rest = features.slice(SHOWN_AT_FIRST);
  return (
    features.length > 0 && (
      <section aria-label="Notable features">
        <h2>
          Notable features <small>strong here, and rare elsewhere</small>
        </h2>
        <NotableTable features={features.slice(0, SHOWN_AT_FIRST)} />
        {rest.length > 0 && (
          <details>
            <summary>{rest.length} more</summary>
            <NotableTable features={rest} />
          </details>
        )}
      </section>
    )
  );
}
