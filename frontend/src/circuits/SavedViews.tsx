import { Link } from "react-router";

import { useView } from "../browser/view";
import { Alert } from "../components/Alert";
import { WriteButton } from "../components/WriteButton";
import { count } from "../format";
import { asQuery } from "./arrangement";
import { useRemoveView, useViews } from "./queries";

export function SavedViews() {
  const { to } = useView();
  const views = useViews().data?.items ?? [];
  const remove = useRemoveView();
  return (
    views.length > 0 && (
      <section aria-label="Saved views">
        <h2>
          Saved views <small>which everyone on this server sees</small>
        </h2>
        <table>
          <tbody>
            {views.map(({ id, name, arrangement }) => (
              <tr key={id}>
                <td>
                  <Link to={to("/graph", asQuery(arrangement))}>{name}</Link>
                </td>
                <td className="number">{count(arrangement.nodes.length, "feature")}</td>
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
