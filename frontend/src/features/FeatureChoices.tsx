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

export function FeatureChoices({ rows, measure }: { rows: Row[]; measure: "Max" | "Activation" }) {
  const view = useView();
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
          {rows.map(({ id, label, label_origin: origin, label_score: score, max, prevalence }) => {
            const chosen = id === view.get("feature");
            const title = origin ? `${label} (${origin}${score ? `, score ${percent(score)}` : ""})` : label;
            return (
              <tr key={id}>
                <td>
                  <button
                    aria-pressed={chosen}
                    title={title}
                    onClick={() => view.set({ feature: chosen ? undefined : id, site: undefined })}
                  >
                    <span className={trackClass(id)}>{id}</span> {label}
                  </button>
                </td>
                <td className="number">{number(max)}</td>
                {prevalence !== undefined && <td className="number">{percent(prevalence)}</td>}
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
