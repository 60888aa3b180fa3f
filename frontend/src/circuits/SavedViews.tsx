import { Link } from "react-router";

import type { Schemas } from "../api/client";
import type { Changes } from "../browser/address";
import { useView } from "../browser/view";
import { Alert } from "../components/Alert";
import { WriteButton } from "../components/WriteButton";
import { count } from "../format";
import { asQuery } from "./arrangement";
import { useRemoveView, useViews } from "./queries";
import "./circuits.css";

/** An attribution graph's view opens the question that it answers. */
function pageOf(arrangement: Schemas["SavedView"]["arrangement"]): [string, Changes] {
  if (!("why" in arrangement)) return ["/graph", asQuery(arrangement)];
  const asked = Object.entries(arrangement.why).filter(([, value]) => value !== null);
  return ["/why", { ...Object.fromEntries(asked), ...asQuery(arrangement) } as Changes];
}

export function SavedViews({ submission }: { submission?: string }) {
  const { to } = useView();
  const views = useViews(submission).data?.items ?? [];
  const remove = useRemoveView();
  return (
    views.length > 0 && (
      <section className="saved-views" aria-label="Saved views">
        <h2>
          Saved views{" "}
          <small>
            {submission ? "which anyone with this submission's link sees" : "which everyone on this server sees"}
          </small>
        </h2>
        <table>
          <tbody>
            {views.map(({ id, name, arrangement }) => (
              <tr key={id}>
                <td>
                  <Link to={to(...pageOf(arrangement))}>{name || "Unnamed"}</Link>
                </td>
                <td className="number">{"why" in arrangement ? "Why?" : count(arrangement.nodes.length, "feature")}</td>
                <td className="number">
                  <WriteButton
                    aria-label={`Delete ${name}`}
                    onClick={() => confirm(`Delete the view "${name}"?`) && remove.mutate(id)}
                  >
                    Delete
                  </WriteButton>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
        <Alert error={remove.error} />
      </section>
    )
  );
}
