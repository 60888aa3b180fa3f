import type { Schemas } from "../api/client";
import { percent } from "../format";

/** What is true of a feature's strong sites. */
export function StrongSiteProfile({ evidence }: { evidence: Schemas["Evidence"] }) {
  const shares = Object.entries(evidence.profile);
  return (
    shares.length > 0 && (
      <section aria-label="Strong sites">
        <h2>
          Strong sites <small>the top tenth of its activations</small>
        </h2>
        <table>
          <tbody>
            {shares.map(([name, share]) => (
              <tr key={name}>
                <td>{name}</td>
                <td className="share">
                  <span style={{ width: `${100 * share}%` }} />
                </td>
                <td className="number">{percent(Math.round(100 * share) / 100)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </section>
    )
  );
}
