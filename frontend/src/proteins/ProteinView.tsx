import { useMemo } from "react";
import { Link } from "react-router";

import type { Protein, Schemas } from "../api/client";
import { useView } from "../browser/view";
import { FeatureExperiments } from "../circuits/FeatureExperiments";
import { Choice } from "../components/Choice";
import { Notes } from "../components/Notes";
import { FeatureChoices } from "../features/FeatureChoices";
import { trackClass } from "../features/FeatureLink";
import { FeaturesAtSite } from "../features/FeaturesAtSite";
import { NotableFeatures } from "../features/NotableFeatures";
import { JobStatus } from "../jobs/JobStatus";
import { useInspection, type Subject } from "../jobs/queries";
import { MutationPanel } from "../mutations/MutationPanel";
import { FindingList } from "../sites/FindingList";
import { isChosen, regionFindings, siteFindings, type Finding } from "../sites/findings";
import { paintChosen, paintFindings, whyNoBond } from "../sites/painting";
import { findingRows } from "../sites/rows";
import { DepthSlider, useDepth } from "./DepthSlider";
import { PaintedProtein } from "./PaintedProtein";
import { NOWHERE, paintConfidence, paintFeature } from "./painting";
import { PairMap } from "./PairMap";
import { SharedSelection, useSelection } from "./selection";
import { SimilarProteins } from "./SimilarProteins";

type Feature = Schemas["RankedFeature"];
type Annotated = Schemas["AnnotatedProtein"];

interface Props {
  protein: Protein;
  subject: Subject;
  features: Feature[];
  /** For a submission. One of the atlas's proteins has only what the atlas stores. */
  annotated?: { protein: Annotated; detectors: Schemas["Coverage"][] };
  similar?: Schemas["Neighbour"][];
}

const TRACKED_A_TAP = 3;
const SHOWN_RELATIVES = 5;

function useRows(protein: Protein, findings: Finding[], features: Feature[], chosen?: Feature) {
  const taps = useDepth().taps.join();
  return useMemo(() => {
    const leading = taps.split(",").flatMap((tap) => features.filter((one) => one.tap === tap).slice(0, TRACKED_A_TAP));
    const shown = chosen && !leading.some(({ id }) => id === chosen.id) ? [...leading, chosen] : leading;
    return [
      ...findingRows(protein, findings),
      { key: "confidence", name: "Confidence", colours: paintConfidence(protein).colours },
      ...shown.map((one) => ({
        key: one.id,
        name: (
          <>
            <span className={trackClass(one.id)}>{one.id}</span> {one.label}
          </>
        ),
        title: one.label,
        colours: paintFeature(protein, one).colours,
      })),
    ];
  }, [protein, findings, features, chosen, taps]);
}

function RankedFeatures({ features, stored }: { features: Feature[]; stored: boolean }) {
  const view = useView();
  const { taps } = useDepth();
  const tracks = taps.map((tap) => tap.split(".")[0] ?? "");
  const track = tracks.find((one) => one === view.get("track")) ?? tracks.at(-1) ?? "";
  const rank = view.get("rank") === "prevalence" ? "prevalence" : "max";
  const ranked = features
    .filter((one) => one.track === track && taps.includes(one.tap))
    .toSorted((a, b) => b[rank] - a[rank]);
  return (
    <section aria-label="Ranked features">
      <h2>Features {stored && <small>that count it among their strongest proteins</small>}</h2>
      <div className="controls">
        <Choice name="track" label="Track" value={track} options={tracks} />
        <Choice name="rank" label="Rank by" value={rank} options={["max", "prevalence"]} />
      </div>
      {ranked.length ? (
        <FeatureChoices rows={ranked.slice(0, 10)} measure="Max" />
      ) : (
        <p className="muted">None at this depth.</p>
      )}
    </section>
  );
}

function GivenSwitch({ given }: { given: Schemas["GivenStructure"] }) {
  const view = useView();
  const on = view.get("on") === "given";
  return (
    <p className="facts">
      <label>
        <input type="checkbox" checked={on} onChange={() => view.set({ on: on ? undefined : "given" })} /> Paint on
        chain {given.chain} of the {given.source === "unstated" ? "given structure" : given.source}
      </label>
      <span className="muted">
        Against it, the fold has TM-score {given.tm_score.toFixed(2)} and Cα lDDT {given.lddt.toFixed(2)}.
      </span>
    </p>
  );
}

export function ProteinView({ protein, subject, features, annotated, similar }: Props) {
  const view = useView();
  const { numbering, sites, regions, notable, structure: given } = annotated?.protein ?? {};
  const wanted = view.get("feature");
  const depth = useDepth();
  const selected = useSelection(protein.sequence.length);

  // A result holds only its ranked features, and only a pair feature's strongest pairs.
  const held = [...features, ...(notable ?? [])].find(({ id }) => id === wanted);
  const whole = useInspection(
    subject,
    wanted !== undefined && (!held || (!!annotated && held.track === "pair")) && { features: [wanted] },
  );
  const feature = whole.result?.features[0] ?? held;
  const early = useInspection(subject, !depth.last && depth.block !== undefined && { depth: true });
  const contacts = depth.last
    ? protein.contacts
    : (early.result?.depth.find(({ block }) => block === depth.block)?.contacts ?? NOWHERE);

  const relatives = useMemo(() => similar?.slice(0, SHOWN_RELATIVES) ?? [], [similar]);
  const predicted = useMemo(
    () => [...regionFindings(regions ?? []), ...siteFindings(sites ?? [], "predicted")],
    [regions, sites],
  );
  const findings = useMemo(
    () => [
      ...predicted,
      ...siteFindings(protein.known_sites, "known"),
      ...relatives.flatMap(({ id, transferred }) => siteFindings(transferred, "transferred", id)),
    ],
    [predicted, protein, relatives],
  );
  const finding = findings.find((one) => isChosen(one, view.get("site")));
  const colour = predicted.length > 0 && view.get("colour") !== "confidence" ? "findings" : "confidence";
  const shown = view.get("on") === "given" ? given : undefined;
  const drawn = useMemo(
    () => (shown ? { ...protein, mmcif: shown.mmcif, ca: shown.ca.map((point) => point ?? []) } : protein),
    [protein, shown],
  );
  const painting = useMemo(() => {
    if (feature) return paintFeature(protein, feature);
    if (finding) return paintChosen(drawn, finding);
    return colour === "findings" ? paintFindings(drawn, predicted) : paintConfidence(protein);
  }, [protein, drawn, feature, finding, colour, predicted]);
  const unbonded = finding && whyNoBond(drawn, finding);
  const rows = useRows(protein, findings, features, feature);

  const neighbours = <SimilarProteins sequence={protein.sequence} relatives={relatives} findings={findings} />;
  // A submission's findings take the place beside the structure, so these two go below it.
  const ranked = <RankedFeatures features={features} stored={!annotated} />;
  const map = (
    <>
      <DepthSlider />
      <PairMap length={protein.sequence.length} contacts={contacts} pairs={painting.pairs}>
        {!depth.last &&
          (depth.block === undefined
            ? "There is no contact yet: the trunk has not begun."
            : `The contacts are block ${depth.block}'s, read by the model's last layer.`)}
      </PairMap>
      <JobStatus job={early.job} error={early.error} />
    </>
  );
  return (
    <>
      <SharedSelection selected={selected}>
        <div className="split">
          {annotated && (
            <aside className="leading">
              <FindingList {...annotated} findings={findings} />
              <NotableFeatures features={annotated.protein.notable} />
              {neighbours}
            </aside>
          )}
          <div>
            <PaintedProtein protein={drawn} painting={painting} numbering={numbering} rows={rows} />
            {unbonded && <p className="notice">{unbonded}</p>}
            {predicted.length > 0 && (
              <p>
                <Choice
                  name="colour"
                  label="Colour by"
                  value={colour}
                  options={["findings", "confidence"]}
                  clears={["feature", "site"]}
                />
              </p>
            )}
            {given && <GivenSwitch given={given} />}
            {feature?.atlas_max && (
              <p>
                <Link to={view.to(`/features/${feature.id}`)}>See {feature.id} across the atlas</Link>
              </p>
            )}
            {!held && <JobStatus job={whole.job} error={whole.error} />}
            <Notes notes={protein.notes} />
            <div className="columns">
              <div>
                {annotated && ranked}
                <FeaturesAtSite
                  protein={protein}
                  numbering={numbering}
                  subject={subject}
                  spot={selected}
                  taps={depth.taps}
                />
              </div>
              {annotated && <div>{map}</div>}
            </div>
          </div>
          {!annotated && (
            <aside>
              {map}
              {ranked}
              {neighbours}
            </aside>
          )}
        </div>
      </SharedSelection>
      <FeatureExperiments protein={protein} subject={subject} feature={feature?.id} spot={selected} />
      <MutationPanel protein={protein} subject={subject} />
    </>
  );
}
