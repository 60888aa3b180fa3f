import { useMemo } from "react";
import { Link } from "react-router";

import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Placeholder } from "../components/Placeholder";
import { ColourRamp } from "../proteins/ColourRamp";
import { activationScale, paintActivations } from "../proteins/painting";
import { StructureView } from "../proteins/StructureView";
import { featureName, proteinName } from "./names";
import { useOpening } from "./queries";

function Painted({ opening, model }: { opening: Schemas["Opening"]; model: Schemas["ModelInfo"] }) {
  const { to } = useView();
  const { protein, feature, activations } = opening;
  const scale = useMemo(() => activationScale(feature.max), [feature]);
  const painting = useMemo(() => paintActivations(protein, activations, scale), [protein, activations, scale]);
  return (
    <>
      <StructureView protein={protein} painting={painting} />
      <figcaption>
        <p>
          One feature,{" "}
          <Link to={to(`/features/${feature.id}`)}>
            <b>{featureName(feature)}</b>
          </Link>
          , on <Link to={to(`/proteins/${protein.id}`, { feature: feature.id })}>{proteinName(protein)}</Link>
        </p>
        <div className="facts small muted">
          <ColourRamp scale={scale} />
          <span>Folded by {(model.folded_by ?? model).name}. Drag to turn it.</span>
        </div>
      </figcaption>
    </>
  );
}

export function OpeningStructure() {
  const { data, error } = useOpening();
  return (
    <figure className="painted opening">
      {!data && <Placeholder error={error} what="a structure" />}
      {data?.opening && <Painted opening={data.opening} model={data.model} />}
      {data && !data.opening && <p className="state">No feature fires in this atlas's proteins.</p>}
    </figure>
  );
}
