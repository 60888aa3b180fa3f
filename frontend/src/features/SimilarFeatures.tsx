import type { Schemas } from "../api/client";
import { Term } from "../components/Term";
import { FeatureLink } from "./FeatureLink";

export function SimilarFeatures({ items }: { items: Schemas["Similar"][] }) {
  return (
    <section aria-label="Similar features">
      <h2>
        Similar features <small>the nearest at each block</small>
      </h2>
      <table>
        <thead>
          <tr>
            <th>
              <Term name="Feature" />
            </th>
            <th>
              <Term name="Label" />
            </th>
            <th className="number">
              <Term name="Cosine" />
            </th>
          </tr>
        </thead>
        <tbody>
          {items.map(({ id, label, cosine }) => (
            <tr key={id}>
              <td>
                <FeatureLink id={id} />
              </td>
              <td>{label}</td>
              <td className="number">{cosine.toFixed(2)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
