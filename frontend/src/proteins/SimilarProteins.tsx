import type { Schemas } from "../api/client";
import { Term } from "../components/Term";
import { ProteinLink } from "./ProteinLink";

export function SimilarProteins({ items }: { items: Schemas["Neighbour"][] }) {
  return (
    items.length > 0 && (
      <section aria-label="Similar proteins">
        <h2>
          Similar proteins <small>in this atlas</small>
        </h2>
        <table>
          <thead>
            <tr>
              <th>Protein</th>
              <th className="number">
                <Term name="Similarity" />
              </th>
            </tr>
          </thead>
          <tbody>
            {items.slice(0, 5).map((one) => (
              <tr key={one.id}>
                <td>
                  <ProteinLink {...one} />
                </td>
                <td className="number">{one.similarity.toFixed(2)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </section>
    )
  );
}
