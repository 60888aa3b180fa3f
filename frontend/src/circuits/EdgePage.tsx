import { Link, useParams } from "react-router";

import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Placeholder } from "../components/Placeholder";
import { Term } from "../components/Term";
import { WriteButton } from "../components/WriteButton";
import { FeatureLink } from "../features/FeatureLink";
import { count, number, signed } from "../format";
import { JobStatus } from "../jobs/JobStatus";
import { useExperiment } from "../jobs/queries";
import { EdgeStructure } from "./EdgeStructure";
import { useEdge } from "./queries";

function Cases({ cases }: { cases: Schemas["Case"][] }) {
  return (
    <table>
      <thead>
        <tr>
          <th>On</th>
          {(["Effect", "Random", "Matched", "Shift"] as const).map((name) => (
            <th key={name} className="number">
              <Term name={name} />
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {cases.map(({ protein, effect, random, matched, shift }) => (
          <tr key={protein}>
            <td>{protein}</td>
            <td className="number">{signed(effect)}</td>
            <td className="number">{number(Math.abs(random))}</td>
            <td className="number">{matched !== null && number(Math.abs(matched))}</td>
            <td className="number">{number(shift)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function EdgePage() {
  const { source = "", target = "" } = useParams();
  const { data: edge, error } = useEdge(source, target);
  const { to } = useView();
  const test = useExperiment("ablations");
  if (!edge) return <Placeholder error={error} what="the edge" />;
  const tests = [...edge.tests, test.job?.result].filter((one) => one?.source === source && one.target === target);
  const cases = new Map(tests.flatMap((one) => one?.cases ?? []).map((one) => [one.protein, one]));
  const built = edge.ablation
    ? [{ ...edge.ablation, protein: "Its strongest proteins, when the atlas was built" }]
    : [];
  return (
    <>
      <title>{`${source} to ${target} · foldlens`}</title>
      <h1>
        {edge.source_label} <FeatureLink id={source} />
        <br />→ {edge.target_label} <FeatureLink id={target} />
      </h1>
      <p className="facts">
        <span>
          <Term name="Weight" /> {signed(edge.weight)} ± {number(edge.error)}, from {count(edge.proteins, "protein")}
        </span>
        <span>
          <Term name="Verdict" /> {edge.verdict}: {edge.rule}
        </span>
        <Link to={to("/graph", { nodes: `${source},${target}`, chosen: target })}>Open in the graph</Link>
      </p>
      <div className="split">
        <div>
          <EdgeStructure edge={edge} />
        </div>
        <section aria-label="Ablation">
          <h2>Ablation</h2>
          <p className="muted">
            The first feature is taken out of {edge.model.name}'s live pass, and the second is read.
          </p>
          {built.length + cases.size > 0 && <Cases cases={[...built, ...cases.values()]} />}
          <div className="controls">
            <WriteButton
              className="primary"
              disabled={test.busy}
              onClick={() => test.start({ source, target, force_protein: false })}
            >
              Test by ablation
            </WriteButton>
          </div>
          <JobStatus job={test.job} error={test.error} />
        </section>
      </div>
    </>
  );
}
