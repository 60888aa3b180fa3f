import { useMemo, type ReactNode } from "react";

import type { Protein, Schemas } from "../api/client";
import { useView } from "../browser/view";
import { FeatureExperiments } from "../circuits/FeatureExperiments";
import { Choice } from "../components/Choice";
import { Notes } from "../components/Notes";
import { FeaturesAtSite } from "../features/FeaturesAtSite";
import { NotableFeatures } from "../features/NotableFeatures";
import { featureName, isNamed } from "../features/onProtein";
import { JobStatus } from "../jobs/JobStatus";
import { useInspection, type Subject } from "../jobs/queries";
import { MutationPanel } from "../mutations/MutationPanel";
import { useFindingChoice } from "../sites/choice";
import { FindingAnswer } from "../sites/FindingAnswer";
import { FindingList } from "../sites/FindingList";
import { overview, regionFindings, siteFindings } from "../sites/findings";
import { FindingSummary } from "../sites/FindingSummary";
import { paintChosen, paintFindings } from "../sites/painting";
import { findingRows } from "../sites/rows";
import { Answer } from "./Answer";
import { ColourRamp } from "./ColourRamp";
import { DepthSlider, useDepth } from "./DepthSlider";
import { FeatureAnswer } from "./FeatureAnswer";
import { useProteinLinks } from "./links";
import { PaintedProtein } from "./PaintedProtein";
import { NOWHERE, paintConfidence, paintFeature, type Painting } from "./painting";
import { PairMap } from "./PairMap";
import { PositionForm } from "./PositionForm";
import { RankedFeatures } from "./RankedFeatures";
import type { Numbering } from "./rulers";
import { SharedSelection, useSelection } from "./selection";
import { SimilarProteins } from "./SimilarProteins";
import { SpotAnswer } from "./SpotAnswer";
import type { Row } from "./tracks";
import "./proteinView.css";

type Feature = Schemas["RankedFeature"];

interface Props {
  protein: Protein;
  subject: Subject;
  features: Feature[];
  /** For a submission. */
  annotated?: { protein: Schemas["AnnotatedProtein"]; detectors: Schemas["Coverage"][] };
  /** For one of the atlas's proteins: what the atlas stores, how many features, and an offer to compute the rest. */
  stored?: Omit<Schemas["FindingsReply"], "model"> & { features: number; annotate: ReactNode };
  similar?: Schemas["Neighbour"][];
}

const TRACKED_FEATURES = 3;
const SHOWN_RELATIVES = 5;

function featureRow(protein: Protein, feature: Feature): Row {
  const title = `${feature.id}: ${featureName(feature)}`;
  const painting = paintFeature(protein, feature, `Activation of ${title}`);
  return { key: feature.id, name: featureName(feature), title, colours: painting.colours, legend: painting };
}

function confidenceRow(protein: Protein): Row {
  const painting = paintConfidence(protein);
  const name = painting.scales.map((scale) => (
    <ColourRamp key={scale.title} scale={{ ...scale, title: "Confidence" }} />
  ));
  return { key: "confidence", name, title: "Confidence", colours: painting.colours, legend: painting };
}

/** The feature that the URL names. A result holds only some features, and only a pair feature's strongest pairs. */
function useChosenFeature(subject: Subject, held: Feature[], wholeMaps: boolean) {
  const wanted = useView().get("feature");
  const found = held.find(({ id }) => id === wanted);
  const { result, job, error } = useInspection(
    subject,
    wanted !== undefined && (!found || (wholeMaps && found.track === "pair")) && { features: [wanted] },
  );
  return { wanted, feature: result?.features[0] ?? found, job, error };
}

interface MapProps extends Pick<Props, "protein" | "subject"> {
  painting: Painting;
  numbering?: Numbering;
}

function ContactsByDepth({ protein, subject, painting, numbering }: MapProps) {
  const { last, block } = useDepth();
  const early = useInspection(subject, !last && block !== undefined && { depth: true });
  const contacts = last
    ? protein.contacts
    : (early.result?.depth.find((one) => one.block === block)?.contacts ?? NOWHERE);
  const earlier =
    block === undefined
      ? "There is no contact yet: the trunk has not begun."
      : `The contacts are block ${block}'s, read by the model's last layer.`;
  const note = last ? undefined : earlier;
  return (
    <>
      <PairMap
        length={protein.sequence.length}
        contacts={contacts}
        pairs={painting.pairs}
        name={protein.id}
        numbering={numbering}
        caption={[note, painting.pairs && painting.title].filter(Boolean).join(" ")}
      >
        {note ?? "Choose one to ask why."}
      </PairMap>
      <DepthSlider />
      <JobStatus job={early.job} error={early.error} />
    </>
  );
}

const describeGiven = ({ chain, source }: Schemas["GivenStructure"]) =>
  `chain ${chain} of the ${source === "unstated" ? "given structure" : source}`;

function GivenSwitch({ given }: { given: Schemas["GivenStructure"] }) {
  const view = useView();
  const on = view.get("on") === "given";
  return (
    <p className="facts">
      <label>
        <input type="checkbox" checked={on} onChange={() => view.set({ on: on ? undefined : "given" })} /> Paint on{" "}
        {describeGiven(given)}
      </label>
      <span className="muted">
        Against it, the fold has TM-score {given.tm_score.toFixed(2)} and Cα lDDT {given.lddt.toFixed(2)}.
      </span>
    </p>
  );
}

/** The page that the atlas's proteins and submissions share. */
export function ProteinView({ protein, subject, features, annotated, stored, similar }: Props) {
  const view = useView();
  const { sequence } = protein;
  const { numbering, structure: given } = annotated?.protein ?? {};
  const { regions, sites, notable } = annotated?.protein ?? stored?.findings ?? {};
  const detectors = (annotated ?? stored)?.detectors ?? [];
  const links = useProteinLinks(protein.id, subject);
  const selected = useSelection(sequence.length);
  const { taps } = useDepth();

  const held = [...new Map([...features, ...(notable ?? [])].map((one) => [one.id, one])).values()];
  const { wanted, feature, ...inspection } = useChosenFeature(subject, held, !stored);
  const relatives = useMemo(() => similar?.slice(0, SHOWN_RELATIVES) ?? [], [similar]);
  const own = useMemo(
    () => [
      ...regionFindings(regions ?? []),
      ...siteFindings(sites ?? [], "predicted"),
      ...siteFindings(protein.known_sites, "known"),
    ],
    [regions, sites, protein],
  );
  const findings = useMemo(
    () => [...own, ...relatives.flatMap(({ id, transferred }) => siteFindings(transferred, "transferred", id))],
    [own, relatives],
  );
  const { chosen, choose } = useFindingChoice(findings);
  const finding = wanted ? undefined : chosen;

  const colour = findings.length > 0 && view.get("colour") !== "confidence" ? "findings" : "confidence";
  const shown = view.get("on") === "given" ? (given ?? undefined) : undefined;
  const drawn = useMemo(
    () => (shown ? { ...protein, mmcif: shown.mmcif, ca: shown.ca.map((point) => point ?? []) } : protein),
    [protein, shown],
  );
  const painting = useMemo(() => {
    if (feature) return paintFeature(protein, feature);
    if (finding) return paintChosen(drawn, finding);
    return colour === "findings" ? paintFindings(drawn, overview(findings)) : paintConfidence(protein);
  }, [protein, drawn, feature, finding, colour, findings]);
  const leading = notable?.filter(isNamed).slice(0, TRACKED_FEATURES) ?? [];
  // The chosen feature's track comes first, where it is in view however many others there are.
  const rows = [
    ...(feature ? [featureRow(protein, feature)] : []),
    ...findingRows(protein, findings, choose),
    confidenceRow(protein),
    ...leading.filter(({ id }) => id !== feature?.id).map((one) => featureRow(protein, one)),
  ];

  return (
    <>
      <FindingSummary sequence={sequence} findings={findings} searched={!!sites} relatives={relatives} />
      <SharedSelection selected={selected}>
        <div className="protein-view">
          <aside aria-label="Findings">
            <FindingList
              sequence={sequence}
              numbering={numbering}
              findings={findings}
              detectors={sites && detectors}
              offer={!sites && stored?.annotate}
            />
            <div className="answers">
              {selected.length > 0 && (
                <SpotAnswer protein={protein} numbering={numbering} spot={selected} findings={findings} links={links}>
                  <FeaturesAtSite subject={subject} spot={selected} taps={taps} stored={stored && held} />
                </SpotAnswer>
              )}
              {finding && (
                <FindingAnswer protein={drawn} finding={finding} all={findings} detectors={detectors} links={links} />
              )}
              {feature && <FeatureAnswer protein={protein} feature={feature} links={links} />}
              {wanted && !feature && (
                <Answer label="Chosen feature" title={wanted} choice="feature">
                  <p className="muted">It is not stored for this protein, so the model has to compute it.</p>
                  <JobStatus {...inspection} />
                </Answer>
              )}
            </div>
            <NotableFeatures sequence={sequence} features={notable ?? []} />
            <SimilarProteins sequence={sequence} relatives={relatives} findings={findings} links={links} />
            <div>
              <RankedFeatures features={features} stored={stored?.features} />
              {sites && stored?.annotate}
            </div>
          </aside>
          <div className="stage">
            <PaintedProtein
              protein={drawn}
              painting={painting}
              numbering={numbering}
              rows={rows}
              caption={shown && `Painted on ${describeGiven(shown)}, not on the model's fold`}
              beside={<ContactsByDepth protein={protein} subject={subject} painting={painting} numbering={numbering} />}
            />
            <div className="controls">
              {findings.length > 0 && (
                <Choice
                  name="colour"
                  label="Colour by"
                  value={colour}
                  options={["findings", "confidence"]}
                  clears={["feature", "finding"]}
                />
              )}
              <PositionForm key={protein.id} length={sequence.length} numbering={numbering} />
            </div>
            {given && <GivenSwitch given={given} />}
            <Notes notes={protein.notes} />
          </div>
        </div>
      </SharedSelection>
      <FeatureExperiments protein={protein} subject={subject} feature={feature?.id} spot={selected} />
      <MutationPanel protein={protein} subject={subject} />
    </>
  );
}
