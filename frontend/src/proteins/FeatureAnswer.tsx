import { Link } from "react-router";

import type { Protein, Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Term } from "../components/Term";
import { describeLabel, featureName, strongestSpots, strengthOf } from "../features/onProtein";
import { trackClass } from "../features/FeatureLink";
import { percent } from "../format";
import { Answer } from "./Answer";
import { spotName } from "./format";
import type { ProteinLinks } from "./links";
import { useSharedSelection } from "./selection";

const SHOWN_SPOTS = 4;

interface Props {
  protein: Protein;
  feature: Schemas["RankedFeature"];
  links: ProteinLinks;
}

/** The painted feature. "Why?" asks about the chosen residue or pair if it fires there, and else about its strongest. */
export function FeatureAnswer({ protein: { sequence }, feature, links }: Props) {
  const { to } = useView();
  const { selected, select } = useSharedSelection();
  const spots = strongestSpots(feature);
  const spot = spots.find((one) => one.join() === selected.join()) ?? spots[0];
  const strength = strengthOf(feature);
  const why = spot && (
    <Link
      className="button why"
      to={links.whyFeature(feature.id, spot)}
      title={`Trace why it fires at ${spotName(sequence, spot)}`}
    >
      Why?
    </Link>
  );
  return (
    <Answer label="Chosen feature" title={featureName(feature)} choice="feature" action={why}>
      <p className="partners">
        {spot ? "It is strongest at" : "It does not fire in this protein."}
        {spots.slice(0, SHOWN_SPOTS).map((one) => (
          <button key={one.join()} className="tool" onClick={() => select(one)}>
            {spotName(sequence, one)}
          </button>
        ))}
      </p>
      <p className="muted">
        <span className={trackClass(feature.id)}>{feature.id}</span>
        {strength !== undefined && (
          <>
            {" · "}
            <Term name="Strength" /> {percent(strength)}
            {describeLabel(feature) && ` · label: ${describeLabel(feature)}`}
            {" · "}
            <Link to={to(`/features/${feature.id}`)}>See it across the atlas</Link>
          </>
        )}
      </p>
    </Answer>
  );
}
