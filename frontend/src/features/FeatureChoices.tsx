import type { ReactNode } from "react";

import { useView } from "../browser/view";
import { Term } from "../components/Term";
import { number, percent } from "../format";
import { trackClass } from "./FeatureLink";

interface Row {
  id: string;
  label: string;
  max: number;
  prevalence?: number;
  label_origin?: string | null;
  label_score?: number | null;
}

/** Paints its feature on the protein. */
export function FeatureButton({ feature, children }: { feature: Row; children: ReactNode }) {
  const view = useView();
  const { id, label, label_origin: origin, label_score: score } = feature;
  const chosen = id === view.get("feature");
  return (
    <button
      aria-pressed={chosen}
      title={origin ? `${label} (${origin}${score ? `, score ${percent(score)}` : ""})` : label}
      onClick={() => view.set({ feature: chosen ? undefined : id, site: undefined })}
    >
      {children}
    </button>
  );
}

export function FeatureChoices({ rows, measure }: { rows: Row[]; measure: "Max" | "Activation" }) {
  return (
    <div className="scroll">
      <table className="choices">
        <thead>
          <tr>
            <th>
              <Term name="Feature" /> (choose one to paint it)
            </th>
            <th className="number">
              <Term name={measure} />
            </th>
            {measure === "Max" && (
              <th className="number">
                <Term name="Prevalence" />
              </th>
            )}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row.id}>
              <td>
                <FeatureButton feature={row}>
                  <span className={trackClass(row.id)}>{row.id}</span> {row.label}
                </FeatureButton>
              </td>
              <td className="number">{number(row.max)}</td>
              {row.prevalence !== undefined && <td className="number">{percent(row.prevalence)}</td>}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
