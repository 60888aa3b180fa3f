import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Choice } from "../components/Choice";
import { FeatureChoices } from "../features/FeatureChoices";
import { trackOf } from "../features/ids";
import { byDepth, useDepth } from "./DepthSlider";

interface Props {
  features: Schemas["RankedFeature"][];
  /** For one of the atlas's proteins, how many features have it among their examples. */
  stored?: number;
}

/** One tap at a time, since activations are in their own tap's units. Only taps that have a feature are offered. */
export function RankedFeatures({ features, stored }: Props) {
  const view = useView();
  const depth = useDepth();
  const taps = [...new Set(features.map(({ tap }) => tap))].toSorted(byDepth);
  const tracks = [...new Set(taps.map(trackOf))].toSorted();
  const track = tracks.find((one) => one === view.get("track")) ?? tracks.at(-1);
  if (!track) return null;
  const ofTrack = taps.filter((tap) => trackOf(tap) === track);
  const tap = [view.get("tap"), ...depth.taps].find((one) => one && ofTrack.includes(one)) ?? ofTrack.at(-1) ?? "";
  const rank = view.get("rank") === "prevalence" ? "prevalence" : "max";
  const ranked = features.filter((one) => one.tap === tap).toSorted((a, b) => b[rank] - a[rank]);
  return (
    <section aria-label="Ranked features">
      <h2>
        Features by tap{" "}
        <small>
          {stored === undefined
            ? "the ten strongest, and the ten most prevalent"
            : `${stored > features.length ? `${features.length} of ` : ""}the ${stored} that have it among their examples`}
        </small>
      </h2>
      <div className="controls">
        <Choice name="track" label="Track" value={track} options={tracks} clears={["tap"]} />
        <Choice name="tap" label="Tap" value={tap} options={ofTrack} />
        <Choice name="rank" label="Rank by" value={rank} options={["max", "prevalence"]} />
      </div>
      <FeatureChoices rows={ranked} measure="Max" />
    </section>
  );
}
