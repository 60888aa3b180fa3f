import { Fragment } from "react";

import type { Schemas } from "../api/client";
import { Term } from "../components/Term";
import { FeatureLink } from "../features/FeatureLink";
import { count, percent } from "../format";
import type { Finding } from "../sites/findings";
import { FindingTable } from "../sites/FindingTable";
import { alignmentBlocks } from "./alignment";
import { ProteinLink } from "./ProteinLink";

type Neighbour = Schemas["Neighbour"];

function Comparison({ relative: { id, similarity, alignment, shared_features: shared } }: { relative: Neighbour }) {
  const likeness = (
    <>
      <Term name="Similarity" /> {similarity.toFixed(2)}
    </>
  );
  // Older results hold the similarity alone, and say nothing of whether the sequences align.
  if (!alignment && shared.length === 0) return <p className="muted">{likeness}</p>;
  return (
    <details>
      <summary>
        {alignment ? (
          <>
            <Term name="Identity" /> <b>{percent(alignment.identity)}</b> over {count(alignment.own.length, "column")}
          </>
        ) : (
          "Aligns no better than chance"
        )}{" "}
        · {likeness}
      </summary>
      {alignment && (
        <>
          <p className="muted">This protein is above, and {id} below.</p>
          <pre className="alignment">{alignmentBlocks(alignment).join("\n\n")}</pre>
        </>
      )}
      <p>
        Shared features:{" "}
        {shared.map((feature) => (
          <Fragment key={feature}>
            <FeatureLink id={feature} />{" "}
          </Fragment>
        ))}
      </p>
    </details>
  );
}

interface Props {
  sequence: string;
  relatives: Neighbour[];
  findings: Finding[];
}

export function SimilarProteins({ sequence, relatives, findings }: Props) {
  return (
    relatives.length > 0 && (
      <section aria-label="Similar proteins">
        <h2>
          {relatives.some(({ alignment }) => alignment) ? "Relatives and similar proteins" : "Similar proteins"}{" "}
          <small>in this atlas</small>
        </h2>
        {relatives.map((relative) => {
          const transferred = findings.filter((finding) => finding.relative === relative.id);
          return (
            <div key={relative.id} className="entry">
              <ProteinLink id={relative.id} name={relative.name} />
              <Comparison relative={relative} />
              {transferred.length > 0 && <FindingTable sequence={sequence} findings={transferred} />}
            </div>
          );
        })}
      </section>
    )
  );
}
