import { useState, type ReactNode } from "react";
import { Link } from "react-router";

import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Placeholder } from "../components/Placeholder";
import { Term } from "../components/Term";
import { FeatureLink } from "../features/FeatureLink";
import { count, number, signed } from "../format";
import { useEdges } from "./queries";
import { byTargetTap } from "./weights";

const LISTED_A_TAP = 8;

function EdgeTags({ edge: { verdict, rule, ablation } }: { edge: Schemas["Edge"] }) {
  return (
    <>
      {verdict !== "no claim" && (
        <span className="tag" title={`Biochemistry: ${rule}`}>
          {verdict}
        </span>
      )}{" "}
      {ablation && <span className="tag">ablation {signed(ablation.effect)}</span>}
    </>
  );
}

function WeightLink({ edge }: { edge: Schemas["Edge"] }) {
  const title = `Standard error ${number(edge.error)}, from ${count(edge.proteins, "protein")}. Open the edge to test it.`;
  return (
    <Link title={title} to={useView().to(`/edges/${edge.source}/${edge.target}`)}>
      {signed(edge.weight)}
    </Link>
  );
}

/** Rows of edges, apart for each target tap, since only weights into one tap can be compared. */
function ByTap({
  edges,
  columns,
  cells,
}: {
  edges: Schemas["Edge"][];
  columns: number;
  cells: (edge: Schemas["Edge"]) => ReactNode;
}) {
  const groups = byTargetTap(edges);
  return groups.map(({ tap, edges: own }) => (
    <tbody key={tap}>
      {groups.length > 1 && (
        <tr>
          <th scope="rowgroup" colSpan={columns + 1}>
            Into {tap}, in its units
          </th>
        </tr>
      )}
      {own.map((edge) => (
        <tr key={edge.source + edge.target}>
          {cells(edge)}
          <td className="number">
            <WeightLink edge={edge} />
          </td>
        </tr>
      ))}
    </tbody>
  ));
}

export function EdgeTable({ edges }: { edges: Schemas["Edge"][] }) {
  const cells = (edge: Schemas["Edge"]) => (
    <td>
      {edge.source_label} <FeatureLink id={edge.source} />
      <br />→ {edge.target_label} <FeatureLink id={edge.target} /> <EdgeTags edge={edge} />
    </td>
  );
  return (
    <table>
      <ByTap edges={edges} columns={1} cells={cells} />
    </table>
  );
}

export function EdgeList({ feature, direction }: { feature: string; direction: "in" | "out" }) {
  const { data, error } = useEdges(feature, direction);
  const title = `Edges ${direction}`;
  const far = direction === "in" ? "source" : "target";
  const [wholeOf, setWholeOf] = useState<string>();
  const edges = data?.items ?? [];
  const listed = wholeOf === feature ? edges : byTargetTap(edges).flatMap((tap) => tap.edges.slice(0, LISTED_A_TAP));
  const cells = (edge: Schemas["Edge"]) => (
    <>
      <td>
        <FeatureLink id={edge[far]} />
      </td>
      <td>
        {edge[`${far}_label`]} <EdgeTags edge={edge} />
      </td>
    </>
  );
  return (
    <section aria-label={title}>
      <h2>
        {title}{" "}
        {data && data.total > listed.length && (
          <small>
            heaviest {listed.length} of {data.total}
          </small>
        )}
      </h2>
      {!data ? (
        <Placeholder error={error} what="edges" />
      ) : data.total === 0 ? (
        <p className="muted">None stood clear of its noise, or it has no tapped block on that side.</p>
      ) : (
        <table>
          <thead>
            <tr>
              <th>{direction === "in" ? "From" : "To"}</th>
              <th>
                <Term name="Label" />
              </th>
              <th className="number">
                <Term name="Weight" />
              </th>
            </tr>
          </thead>
          <ByTap edges={listed} columns={2} cells={cells} />
        </table>
      )}
      {listed.length < edges.length && (
        <button className="more" onClick={() => setWholeOf(feature)}>
          More edges
        </button>
      )}
    </section>
  );
}
