import { useEdges } from "../api/hooks";
import { count, number } from "../format";
import { FeatureLink } from "./FeatureLink";
import { Pending } from "./Pending";
import { Term } from "./Term";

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
        <p className="muted">None was traced, or none stood clear of its noise.</p>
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
                  {edge[`${far}_label`]}{" "}
                  {edge.verdict !== "no claim" && <span className="tag" title={`Biochemistry: ${edge.rule}`}>{edge.verdict}</span>}{" "}
                  {edge.ablation && (
                    <span className="tag" title={`A random write of the same size moves it by ${number(edge.ablation.random)}.`}>
                      ablation {number(edge.ablation.effect)}
                    </span>
                  )}
                </td>
                <td className="number" title={`Standard error ${number(edge.error)}, from ${count(edge.proteins, "protein")}`}>
                  {edge.weight > 0 ? "+" : "−"}
                  {number(Math.abs(edge.weight))}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}
