import { Link } from "react-router";

import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Term } from "../components/Term";
import { number, percent } from "../format";
import { FeatureLink } from "./FeatureLink";
import "./features.css";

interface Props {
  features: Schemas["Feature"][];
  /** Leaves out the statistics. */
  brief?: boolean;
}

export function FeatureTable({ features, brief }: Props) {
  const { to } = useView();
  const statistics = brief ? [] : (["Frequency", "Atlas max", "Overall max", "Edges"] as const);
  return (
    <table className="listing">
      <thead>
        <tr>
          <th>
            <Term name="Label" />
          </th>
          <th className="number">
            <Term name="Score" />
          </th>
          {(["Proteins", ...statistics] as const).map((name) => (
            <th key={name} className="number minor">
              <Term name={name} />
            </th>
          ))}
          <th className="number">
            <Term name="Feature" />
          </th>
        </tr>
      </thead>
      <tbody>
        {features.map((feature) => (
          <tr key={feature.id}>
            <td>
              <Link className="named" to={to(`/features/${feature.id}`)}>
                {feature.label}
              </Link>{" "}
              {!feature.label_origin.startsWith("measured") && <span className="tag">{feature.label_origin}</span>}
            </td>
            <td className="number">{feature.label_score !== null && percent(feature.label_score)}</td>
            <td className="number minor">{feature.proteins.toLocaleString("en")}</td>
            {!brief && (
              <>
                <td className="number minor muted">{percent(feature.frequency)}</td>
                <td className="number minor muted">
                  {feature.example_max === null ? "none" : number(feature.example_max)}
                </td>
                <td className="number minor muted">{number(feature.max)}</td>
                <td className="number minor muted">{feature.edges || ""}</td>
              </>
            )}
            <td className="number">
              {/* The label leads to the same page, so the keyboard need not stop twice. */}
              <FeatureLink id={feature.id} tabIndex={-1} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
