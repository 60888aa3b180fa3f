import type { Schemas } from "../api/client";
import { Term } from "../components/Term";
import { ProteinLink } from "./ProteinLink";

export function ProteinTable({ proteins }: { proteins: Schemas["ProteinEntry"][] }) {
  return (
    <table>
      <thead>
        <tr>
          <th>Protein</th>
          <th className="number">Residues</th>
          <th className="number">
            <Term name="Confidence" />
          </th>
        </tr>
      </thead>
      <tbody>
        {proteins.map((protein) => (
          <tr key={protein.id}>
            <td>
              <ProteinLink {...protein} />
            </td>
            <td className="number">{protein.length}</td>
            <td className="number">{protein.confidence.toFixed(0)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
