import { useMemo, type ReactNode } from "react";
import { Link } from "react-router";

import type { Protein, Schemas } from "../api/client";
import { useView } from "../browser/view";
import { FeatureExperiments } from "../circuits/FeatureExperiments";
import { Choice } from "../components/Choice";
import { Notes } from "../components/Notes";
import { FeatureChoices } from "../features/FeatureChoices";
import { trackClass } from "../features/FeatureLink";
import { FeaturesAtSite } from "../features/FeaturesAtSite";
import { spaced } from "../format";
import { JobStatus } from "../jobs/JobStatus";
import { useInspection, type Subject } from "../jobs/queries";
import { MutationPanel } from "../mutations/MutationPanel";
import { markSites, paintSite, whyNoBond } from "../sites/painting";
import { siteKey, SiteList } from "../sites/SiteList";
import { DepthSlider, useDepth } from "./DepthSlider";
import { PaintedProtein } from "./PaintedProtein";
import { NOWHERE, paintConfidence, paintFeature } from "./painting";
import { PairMap } from "./PairMap";
import { SharedSelection, useSelection } from "./selection";
import type { Row } from "./SequenceTracks";

type Feature = Schemas["RankedFeature"];
type Annotated = Schemas["AnnotatedProtein"];

interface Props {
  protein: Protein;
  subject: Subject;
  features: Feature[];
  /** For a submission. One of the atlas's proteins has only what the atlas stores. */
  annotated?: { protein: Annotated; detectors: Schemas["Coverage"][] };
  children?: ReactNode;
}

const TRACKED_A_TAP = 3;
const CALLED = "#d9480f";
const KNOWN = "#5c7cfa";

function siteRows(
  protein: Protein,
  origin: string,
  sites: (Schemas["Site"] | Schemas["Recorded"])[],
  colour: string,
): Row[] {
  return [...new Set(sites.map(({ type }) => type))].map((type) => ({
    key: `${origin} ${type}`,
    name: `${origin} ${spaced(type)}`,
    colours: markSites(
      protein,
      sites.filter((site) => site.type === type),
      colour,
    ),
  }));
}

function useRows(protein: Protein, called: Schemas["Site"][] | undefined, features: Feature[], chosen?: Feature) {
  const taps = useDepth().taps.join();
  return useMemo(() => {
    const leading = taps.split(",").flatMap((tap) => features.filter((one) => one.tap === tap).slice(0, TRACKED_A_TAP));
    const shown = chosen && !leading.some(({ id }) => id === chosen.id) ? [...leading, chosen] : leading;
    return [
      { key: "confidence", name: "Confidence", colours: paintConfidence(protein).colours },
      ...siteRows(protein, "Called", called ?? [], CALLED),
      ...siteRows(protein, "Known", protein.known_sites, KNOWN),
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
  }, [protein, called, features, chosen, taps]);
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

export function ProteinView({ protein, subject, features, annotated, children }: Props) {
  const view = useView();
  const { numbering, sites, structure: given } = annotated?.protein ?? {};
  const wanted = view.get("feature");
  const depth = useDepth();
  const selected = useSelection(protein.sequence.length);

  // A result holds only its ranked features, and only a pair feature's strongest pairs.
  const held = features.find(({ id }) => id === wanted);
  const whole = useInspection(
    subject,
    wanted !== undefined && (!held || (!!annotated && held.track === "pair")) && { features: [wanted] },
  );
  const feature = whole.result?.features[0] ?? held;
  const early = useInspection(subject, !depth.last && depth.block !== undefined && { depth: true });
  const contacts = depth.last
    ? protein.contacts
    : (early.result?.depth.find(({ block }) => block === depth.block)?.contacts ?? NOWHERE);

  const site = sites?.find((one) => siteKey(one) === view.get("site"));
  const shown = view.get("on") === "given" ? given : undefined;
  const drawn = useMemo(
    () => (shown ? { ...protein, mmcif: shown.mmcif, ca: shown.ca.map((point) => point ?? []) } : protein),
    [protein, shown],
  );
  const painting = useMemo(
    () => (feature ? paintFeature(protein, feature) : site ? paintSite(drawn, site) : paintConfidence(protein)),
    [protein, drawn, feature, site],
  );
  const unbonded = site && whyNoBond(drawn, site);
  const rows = useRows(protein, sites, features, feature);
  return (
    <>
      <SharedSelection selected={selected}>
        <div className="split">
          <div>
            <PaintedProtein protein={drawn} painting={painting} numbering={numbering} rows={rows} />
            {unbonded && <p className="notice">{unbonded}</p>}
            {given && <GivenSwitch given={given} />}
            {feature?.atlas_max && (
              <p>
                <Link to={view.to(`/features/${feature.id}`)}>See {feature.id} across the atlas</Link>
              </p>
            )}
            {!held && <JobStatus job={whole.job} error={whole.error} />}
            <Notes notes={protein.notes} />
            <div className="columns">
              <FeaturesAtSite
                protein={protein}
                numbering={numbering}
                subject={subject}
                spot={selected}
                taps={depth.taps}
              />
              {annotated && <SiteList {...annotated} />}
            </div>
          </div>
          <aside>
            <DepthSlider />
            <PairMap length={protein.sequence.length} contacts={contacts} pairs={painting.pairs}>
              {!depth.last &&
                (depth.block === undefined
                  ? "There is no contact yet: the trunk has not begun."
                  : `The contacts are block ${depth.block}'s, read by the model's last layer.`)}
            </PairMap>
            <JobStatus job={early.job} error={early.error} />
            <RankedFeatures features={features} stored={!annotated} />
            {children}
          </aside>
        </div>
      </SharedSelection>
      <FeatureExperiments protein={protein} subject={subject} feature={feature?.id} spot={selected} />
      <MutationPanel protein={protein} subject={subject} />
    </>
  );
}
