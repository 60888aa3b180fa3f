import { Link } from "react-router";

import type { Schemas } from "../api/client";
import { useEdges } from "../api/hooks";
import { count, number, signed } from "../format";
import { useView } from "../view";
import { FeatureLink } from "../components/FeatureLink";
import { Pending } from "../components/Pending";
import { Term } from "../components/Term";

function EdgeTags({ edge: { verdict, rule, ablation } }: { edge: Schemas["Edge"] }) {
  return (
    <>
      {verdict !== "no claim" && <span className="tag" title={`Biochemistry: ${rule}`}>{verdict}</span>}{" "}
      {ablation && <span className="tag">ablation {signed(ablation.effect)}</span>}
    </>
  );
}

function WeightLink({ edge }: { edge: Schemas["Edge"] }) {
  const title = `Standard error ${number(edge.error)}, from ${count(edge.proteins, "protein")}. Open the edge to test it.`;
  return <Link title={title} to={useView().to(`/edges/${edge.source}/${edge.target}`)}>{signed(edge.weight)}</Link>;
}

export function EdgeTable({ edges }: { edges: Schemas["Edge"][] }) {
  return (
    <table>
      <tbody>
        {edges.map((edge) => (
          <tr key={edge.source + edge.target}>
            <td>
              <FeatureLink id={edge.source} /> {edge.source_label}
              <br />→ <FeatureLink id={edge.target} /> {edge.target_label} <EdgeTags edge={edge} />
            </td>
            <td className="number"><WeightLink edge={edge} /></td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function EdgeList({ feature, direction }: { feature: string; direction: "in" | "out" }) {
  const { data, error } = useEdges(feature, direction);
  const title = `Edges ${direction}`;
  const far = direction === "in" ? "source" : "target";
  return (
    <section aria-label={title}>
      <h2>
        {title} {data && data.total > data.items.length && <small>heaviest {data.items.length} of {data.total}</small>}
      </h2>
      {!data ? (
        <Pending error={error} what="edges" />
      ) : data.total === 0 ? (
        <p className="muted">None stood clear of its noise, or it has no tapped block on that side.</p>
      ) : (
        <table>
          <thead>
            <tr>
              <th>{direction === "in" ? "From" : "To"}</th>
              <th><Term name="Label" /></th>
              <th className="number"><Term name="Weight" /></th>
            </tr>
          </thead>
          <tbody>
            {data.items.map((edge) => (
              <tr key={edge[far]}>
                <td><FeatureLink id={edge[far]} /></td>
                <td>
                  {edge[`${far}_label`]} <EdgeTags edge={edge} />
                </td>
                <td className="number"><WeightLink edge={edge} /></td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}
