import { Fragment } from "react";
import { Link } from "react-router";

import type { Schemas } from "../api/client";
import { Term } from "../components/Term";
import { FeatureLink } from "../features/FeatureLink";
import { count, percent } from "../format";
import type { Finding } from "../sites/findings";
import { FindingTable } from "../sites/FindingTable";
import { alignedResidues, alignmentBlocks } from "./alignment";
import type { ProteinLinks } from "./links";
import { ProteinLink } from "./ProteinLink";

type Neighbour = Schemas["Neighbour"];

/** The alignment along the whole of this protein. */
function AlignmentStrip({ alignment, length }: { alignment: Schemas["Alignment"]; length: number }) {
  const residues = alignedResidues(alignment);
  const cells = (same: boolean) =>
    residues.flatMap((one) => (one.same === same ? [`M${one.position - 1},0h1v1h-1z`] : [])).join("");
  return (
    <svg className="aligned" viewBox={`0 0 ${length} 1`} preserveAspectRatio="none" role="img">
      <title>{`Aligned over residues ${alignment.start} to ${residues.at(-1)?.position} of ${length}`}</title>
      <path className="different" d={cells(false)} />
      <path className="same" d={cells(true)} />
    </svg>
  );
}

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
  links: ProteinLinks;
}

export function SimilarProteins({ sequence, relatives, findings, links }: Props) {
  const aligned = relatives.some(({ alignment }) => alignment);
  return (
    relatives.length > 0 && (
      <section aria-label="Similar proteins">
        <h2>
          {aligned ? "Nearest relatives" : "Similar proteins"} <small>in this atlas</small>
        </h2>
        {aligned && (
          <p className="muted small alignment-key">
            Along this protein: <span className="swatch same" /> identical <span className="swatch different" /> aligned
          </p>
        )}
        {relatives.map((relative) => {
          const transferred = findings.filter((finding) => finding.relative === relative.id);
          return (
            <div key={relative.id} className="entry">
              <div className="heading">
                <span>
                  <ProteinLink id={relative.id} name={relative.name} />
                </span>
                <Link to={links.compare(relative.id)} aria-label={`Compare with ${relative.id}`}>
                  Compare
                </Link>
              </div>
              {relative.alignment && <AlignmentStrip alignment={relative.alignment} length={sequence.length} />}
              <Comparison relative={relative} />
              {transferred.length > 0 && (
                <FindingTable sequence={sequence} findings={transferred} all={findings} few={3} />
              )}
            </div>
          );
        })}
      </section>
    )
  );
}
