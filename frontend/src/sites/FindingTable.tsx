import { Swatch } from "../components/Swatch";
import { Term } from "../components/Term";
import type { Numbering } from "../proteins/rulers";
import { useFirstFew } from "../proteins/useFirstFew";
import { useFindingChoice } from "./choice";
import { failedACheck, findingKey, type Finding } from "./findings";
import { describeAuthors, describeFinding, describePlace, describeScores } from "./format";
import { OriginTag } from "./OriginTag";

interface Props {
  sequence: string;
  findings: Finding[];
  /** Every finding of the protein, among which one is chosen. */
  all: Finding[];
  numbering?: Numbering;
  /** How many are shown at first. */
  few?: number;
  headed?: boolean;
}

/** Choosing a row paints its finding. A row wraps, so no residue or partner is ever cut off. */
export function FindingTable({ sequence, findings, all, numbering, few = 7, headed }: Props) {
  const { chosen, choose } = useFindingChoice(all);
  const { shown, more } = useFirstFew(findings, few);
  return (
    <div className="findings">
      <table className="choices">
        {headed && findings.some(({ origin }) => origin === "predicted") && (
          <thead>
            <tr>
              <th>Choose one to see why</th>
              <th>Origin</th>
              <th className="number">
                <Term name="Probability" />
              </th>
            </tr>
          </thead>
        )}
        <tbody>
          {shown.map((finding) => (
            <tr key={findingKey(all, finding)}>
              <td>
                <button
                  aria-pressed={finding === chosen}
                  title={describeFinding(sequence, finding)}
                  onClick={() => choose(finding)}
                >
                  <Swatch colour={finding.colour} /> <b>{finding.name}:</b>{" "}
                  <span className="place">{describePlace(sequence, finding)}</span>{" "}
                  <span className="muted small">{describeAuthors(numbering, finding)}</span>
                  {failedACheck(finding) && <span className="error"> failed a check</span>}
                </button>
              </td>
              <td>
                <OriginTag origin={finding.origin} />
              </td>
              <td className="number">{describeScores(finding)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </div>
  );
}
