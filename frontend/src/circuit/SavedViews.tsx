import { Link } from "react-router";

import { useRemoveView, useViews } from "../api/circuit";
import { Alert } from "../components/Alert";
import { count } from "../format";
import { useView } from "../view";
import { asQuery } from "./arrangement";
import { WriteButton } from "../components/WriteButton";

export function SavedViews() {
  const [{ to }, views, remove] = [useView(), useViews().data?.items ?? [], useRemoveView()];
  return (
    views.length > 0 && (
      <section aria-label="Saved views">
        <h2>Saved views <small>which everyone on this server sees</small></h2>
        <table>
          <tbody>
            {views.map(({ id, name, arrangement }) => (
              <tr key={id}>
                <td><Link to={to("/graph", asQuery(arrangement))}>{name}</Link></td>
                <td className="number">{count(arrangement.nodes.length, "feature")}</td>
                <td className="number"><WriteButton aria-label={`Delete ${name}`} onClick={() => confirm(`Delete the view "${name}"?`) && remove.mutate(id)}>Delete</WriteButton></td>
              </tr>
            ))}
          </tbody>
        </table>
        <Alert error={remove.error} />
      </section>
    )
  );
}
