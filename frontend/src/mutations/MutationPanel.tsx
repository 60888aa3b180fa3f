import { useQueries } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { Link } from "react-router";

import type { Protein, Schemas } from "../api/client";
import { useView } from "../browser/view";
import { WriteButton } from "../components/WriteButton";
import { ExperimentCards, ExperimentGrid } from "../jobs/ExperimentCards";
import { useExperiments } from "../jobs/experiments";
import { jobQuery, type Subject } from "../jobs/queries";
import { asFasta } from "../proteins/format";
import { variantReadings, type VariantReading } from "./authorNumbers";
import { ChangeView } from "./ChangeView";
import { describeLikelihood, editedResidues, partnersOf } from "./differences";
import { Landscape } from "./Landscape";
import { VariantChoice } from "./VariantChoice";

const LANDSCAPE = "Every substitution";

interface Props {
  protein: Protein & { numbering?: Schemas["Numbered"][] | null };
  subject: Subject;
}

function VariantView({ variant, place, parent }: { variant: Schemas["Variant"]; place: number; parent?: string }) {
  const { to } = useView();
  const marked = useMemo(() => {
    const { original, changed, pairs } = variant;
    const [, partners] = partnersOf(original.sequence, changed.sequence, pairs);
    return editedResidues(changed.sequence, original.sequence, partners);
  }, [variant]);
  return (
    <>
      <p>{describeLikelihood(variant)}</p>
      <ChangeView change={variant} marked={marked} place={place} />
      <p>
        <Link to={to("/compare", { submission: parent, a: variant.original.id, variant: variant.variant })}>
          See {variant.variant} beside the wild type, and find where the change is decided
        </Link>
      </p>
    </>
  );
}

function Mutations({ protein, subject }: Props) {
  const { to } = useView();
  const [typed, setTyped] = useState("");
  const [undecided, setUndecided] = useState<VariantReading[]>([]);
  const scope = { protein: protein.id, parent: subject.parent };
  const landscapes = useExperiments("mutations", scope);
  const variants = useExperiments("variants", scope);
  const folded = useQueries({ queries: variants.open.map(({ id }) => jobQuery("variants", id)) });
  const chosen = variants.open.map(({ title }, at) => folded[at]?.data?.result?.variants[0]?.variant ?? title ?? "");
  const upload = { input: asFasta(protein), force_protein: true, encoding: "text" as const };

  function fold({ variant, title }: VariantReading) {
    setUndecided([]);
    variants.start(title, { ...upload, variants: [variant], numbering: "position" });
  }
  return (
    <section aria-label="Mutations" className="wide">
      <h2>
        Mutations <small>a language model's likelihoods, not measured fitness</small>
      </h2>
      <form
        className="controls"
        onSubmit={(event) => {
          event.preventDefault();
          const readings = variantReadings(typed, protein.sequence, protein.numbering);
          if (readings.length === 1) fold(readings[0]);
          else setUndecided(readings);
        }}
      >
        {landscapes.open.length === 0 && (
          <WriteButton type="button" onClick={() => landscapes.start(LANDSCAPE, upload)}>
            Score every substitution
          </WriteButton>
        )}
        <label>
          Variant{" "}
          <input
            type="text"
            required
            size={10}
            placeholder="G12D"
            value={typed}
            onChange={({ target }) => {
              setTyped(target.value);
              setUndecided([]);
            }}
          />
        </label>
        <WriteButton>Compare its fold</WriteButton>
        <Link to={to("/compare", { submission: subject.parent, a: protein.id })}>Compare with another protein</Link>
      </form>
      <VariantChoice readings={undecided} onChoose={fold} />
      <ExperimentGrid of={[landscapes, variants]}>
        <ExperimentCards of={landscapes} titleOf={() => LANDSCAPE}>
          {({ proteins, provenance }) =>
            proteins.map((scores) => (
              <Landscape
                key={scores.id}
                scores={scores}
                scorer={provenance.model.name}
                chosen={chosen}
                onChoose={(variant) => fold({ variant, title: variant })}
              />
            ))
          }
        </ExperimentCards>
        <ExperimentCards of={variants} titleOf={(result) => result.variants.map(({ variant }) => variant).join(", ")}>
          {(result, place) =>
            result.variants.map((variant) => (
              <VariantView key={variant.variant} variant={variant} place={place} parent={subject.parent} />
            ))
          }
        </ExperimentCards>
      </ExperimentGrid>
    </section>
  );
}

/** What was typed, and any refusal of it, belongs to one protein. */
export function MutationPanel(props: Props) {
  return <Mutations key={`${props.subject.parent}/${props.protein.id}`} {...props} />;
}
