import type { Schemas } from "../api/client";
import { Term } from "../components/Term";
import { number, percent } from "../format";
import { FeatureLink } from "./FeatureLink";

export function FeatureTable({ features }: { features: Schemas["Feature"][] }) {
  return (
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
            <Term name="Score" />
          </th>
          {(["Atlas max", "Overall max", "Frequency", "Proteins", "Edges"] as const).map((name) => (
            <th key={name} className="number minor">
              <Term name={name} />
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {features.map((feature) => (
          <tr key={feature.id}>
            <td>
              <FeatureLink id={feature.id} />
            </td>
            <td className={feature.label === "unexplained" ? "muted" : undefined}>
              {feature.label}{" "}
              {feature.label_origin !== "measured" && <span className="tag">{feature.label_origin}</span>}
            </td>
            <td className="number">{feature.label_score !== null && percent(feature.label_score)}</td>
            <td className="number minor">{feature.example_max === null ? "none" : number(feature.example_max)}</td>
            <td className="number minor">{number(feature.max)}</td>
            <td className="number minor">{percent(feature.frequency)}</td>
            <td className="number minor">{feature.proteins}</td>
            <td className="number minor">{feature.edges || ""}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
