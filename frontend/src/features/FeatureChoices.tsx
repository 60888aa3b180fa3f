import type { ReactNode } from "react";

import { useView } from "../browser/view";
import { Term } from "../components/Term";
import { number, percent } from "../format";
import { useFirstFew } from "../proteins/useFirstFew";
import { trackClass } from "./FeatureLink";
import { describeLabel, featureName, type FeatureRow } from "./onProtein";

const SHOWN_AT_FIRST = 10;

/** Paints its feature on the protein. */
export function FeatureButton({ feature, children }: { feature: FeatureRow; children: ReactNode }) {
  const view = useView();
  const { id, label } = feature;
  const chosen = id === view.get("feature");
  return (
    <button
      aria-pressed={chosen}
      title={`${label} (${[id, describeLabel(feature)].filter(Boolean).join("; ")})`}
      onClick={() => view.set({ feature: chosen ? undefined : id, finding: undefined })}
    >
      {children}
    </button>
  );
}

export function FeatureChoices({ rows, measure }: { rows: FeatureRow[]; measure: "Max" | "Activation" }) {
  const { shown, more } = useFirstFew(rows, SHOWN_AT_FIRST);
  return (
    <>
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
          {shown.map((row) => (
            <tr key={row.id}>
              <td>
                <FeatureButton feature={row}>
                  <span className={trackClass(row.id)}>{row.id}</span> {featureName(row)}
                </FeatureButton>
              </td>
              <td className="number">{number(row.max)}</td>
              {measure === "Max" && <td className="number">{percent(row.prevalence ?? 0)}</td>}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </>
  );
}
