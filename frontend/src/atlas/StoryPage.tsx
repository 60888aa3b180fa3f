import { useMemo } from "react";
import { Link, useParams } from "react-router";

import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Placeholder } from "../components/Placeholder";
import { useExperiment } from "../jobs/queries";
import { PaintedProtein } from "../proteins/PaintedProtein";
import { paintConfidence, paintShift } from "../proteins/painting";
import { useProtein } from "../proteins/queries";
import { SharedSelection } from "../proteins/selection";
import { ContactsByBlock } from "./ContactsByBlock";
import { featureName, proteinName } from "./names";
import { useGallery } from "./queries";
import { paintStep } from "./stepPainting";
import { VariantOutcomes } from "./VariantOutcomes";
import "./story.css";

type Gallery = Schemas["GalleryReply"];
type Step = Schemas["StoryStep"];

/** The step's protein as the step paints it or, once its first variant has been folded, that variant. */
function StepStructure({ step, gallery }: { step: Step; gallery: Gallery }) {
  const { to } = useView();
  const { data: protein, error } = useProtein(step.protein);
  const variant = useExperiment("variants").job?.result?.variants.find((one) => one.variant === step.variants[0]);
  const isLoading = protein?.id !== step.protein;
  const painting = useMemo(() => {
    if (variant) return paintShift(variant);
    return protein && (isLoading ? paintConfidence(protein) : paintStep(protein, step, gallery.features));
  }, [variant, protein, isLoading, step, gallery]);
  if (!protein || !painting) return <Placeholder error={error} what="the structure" />;
  const feature = step.painted && gallery.features[step.painted.id];
  const paintedName = feature ? featureName(feature) : (step.marks[0]?.name ?? "Confidence");
  return (
    <div>
      <p className="shown">
        <Link to={to(`/proteins/${protein.id}`)}>{proteinName(protein)}</Link>
        {variant && `, with ${variant.variant}, over a thin trace of the original`}
        {isLoading && " (loading the next protein…)"}
      </p>
      <SharedSelection>
        <PaintedProtein
          protein={variant?.changed ?? protein}
          painting={painting}
          marked={variant && step.marks[0]?.positions.map((position) => position - 1)}
          rows={[{ key: "step", name: variant ? painting.scales[0]?.title : paintedName, colours: painting.colours }]}
        />
      </SharedSelection>
    </div>
  );
}

function StepFeatures({ features }: { features: Schemas["Feature"][] }) {
  const { to } = useView();
  return (
    <ol className="step-features" aria-label="Features">
      {features.map((feature) => (
        <li key={feature.id} className={feature.track}>
          <span>
            {feature.track === "lm" ? "Layer" : "Block"} {feature.block}
          </span>
          <Link to={to(`/features/${feature.id}`)} title={feature.id}>
            {featureName(feature)}
          </Link>
        </li>
      ))}
    </ol>
  );
}

function StepBody({ step, gallery }: { step: Step; gallery: Gallery }) {
  const { to } = useView();
  const features = step.features.flatMap((id) => gallery.features[id] ?? []);
  return (
    <>
      <p>{step.text}</p>
      {features.length > 0 && <StepFeatures features={features} />}
      {step.contacts_by_depth && <ContactsByBlock step={step} model={gallery.model.name} />}
      {step.variants.length > 0 && <VariantOutcomes step={step} />}
      {step.why && (
        <p>
          <Link to={to("/why", { protein: step.protein, ...step.why })}>
            Trace why the model predicts {step.why.contact ? `the contact ${step.why.contact}` : "this site"}
          </Link>
        </p>
      )}
    </>
  );
}

function Story({ story: { name, title, steps }, gallery }: { story: Schemas["GuidedStory"]; gallery: Gallery }) {
  const view = useView();
  const step = steps[Number(view.get("step")) - 1] ?? (steps[0] as Step);
  const number = steps.indexOf(step) + 1;
  const next = gallery.stories[gallery.stories.findIndex((other) => other.name === name) + 1];
  const go = (to: number) => view.set({ step: String(to) });
  const onward =
    number < steps.length
      ? { label: "Next", to: view.to(`/stories/${name}`, { step: String(number + 1) }) }
      : next
        ? { label: `Next story: ${next.title}`, to: view.to(`/stories/${next.name}`) }
        : { label: "Try your own protein", to: view.to("/annotate") };
  return (
    <div className="story">
      <title>{`${title} · foldlens`}</title>
      <div className="telling">
        <h1>{title}</h1>
        <ol className="steps" aria-label="Steps">
          {steps.map((one, at) => (
            <li key={one.heading}>
              <button aria-current={one === step && "step"} onClick={() => go(at + 1)}>
                <span>{at + 1}</span> {one.heading}
              </button>
            </li>
          ))}
        </ol>
        <section aria-label="This step" aria-live="polite">
          <h2>{step.heading}</h2>
          <StepBody step={step} gallery={gallery} />
        </section>
        <div className="controls">
          <button disabled={number === 1} onClick={() => go(number - 1)}>
            Back
          </button>
          <Link className="button primary" to={onward.to}>
            {onward.label}
          </Link>
        </div>
      </div>
      <StepStructure step={step} gallery={gallery} />
    </div>
  );
}

export function StoryPage() {
  const { name } = useParams();
  const { to } = useView();
  const { data, error } = useGallery();
  if (!data) return <Placeholder error={error} what="the story" />;
  const story = data.stories.find((one) => one.name === name);
  return story ? (
    <Story story={story} gallery={data} />
  ) : (
    <p className="state">
      This atlas has no such story. <Link to={to("/")}>The home page</Link> lists those that its data can tell.
    </p>
  );
}
