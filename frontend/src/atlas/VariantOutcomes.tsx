import { Link } from "react-router";

import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Term } from "../components/Term";
import { WriteButton } from "../components/WriteButton";
import { signed } from "../format";
import { JobStatus } from "../jobs/JobStatus";
import { useExperiment } from "../jobs/queries";
import { asFasta } from "../proteins/format";
import { useProtein } from "../proteins/queries";
import { countLikely, describeVariants } from "./outcomes";

export function VariantOutcomes({ step }: { step: Schemas["StoryStep"] }) {
  const { to } = useView();
  const protein = useProtein(step.protein).data;
  const { start, job, error, busy } = useExperiment("variants");
  const [core, control] = step.variants.map((name) => job?.result?.variants.find(({ variant }) => variant === name));
  const [mark] = step.marks;
  if (!core || !control || !mark) {
    const request = { variants: step.variants, force_protein: true, encoding: "text", numbering: "auto" } as const;
    return (
      <>
        <WriteButton
          disabled={busy || !protein}
          onClick={() => protein && start({ ...request, input: asFasta(protein) })}
        >
          Run the model on {step.variants.join(" and ")}
        </WriteButton>
        <JobStatus job={job} error={error} />
      </>
    );
  }
  return (
    <>
      <p className="notice">{describeVariants(core, control)}</p>
      <table className="small">
        <thead>
          <tr>
            <th>Variant</th>
            <th className="number">
              <Term name="TM-score" />
            </th>
            <th className="number">{mark.name}'s contacts</th>
            <th className="number">
              <abbr title={`By ${core.scorer.name}. Below 0, the variant is less likely than the original.`}>
                Log-likelihood ratio
              </abbr>
            </th>
          </tr>
        </thead>
        <tbody>
          {[core, control].map(({ variant, tm_score: score, llr, changed }) => (
            <tr key={variant}>
              <td>{variant}</td>
              <td className="number">{score.toFixed(2)}</td>
              <td className="number">
                {countLikely(changed.contacts, mark.pairs)} of {mark.pairs.length}
              </td>
              <td className="number">{signed(llr)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p>
        <Link to={to("/compare", { a: step.protein, variant: core.variant })}>
          See which features {core.variant} gains and loses
        </Link>
      </p>
    </>
  );
}
