import { Fragment } from "react";

import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Swatch } from "../components/Swatch";
import { Term } from "../components/Term";
import { authorId } from "../proteins/format";
import { isCalledSite, isChosen, isRegion, partKey, spansOf, type Finding } from "./findings";
import { describePlace, describeScores } from "./format";
import { OriginTag } from "./OriginTag";
import { Reasons } from "./Reasons";

interface Props {
  sequence: string;
  findings: Finding[];
  numbering?: Schemas["Numbered"][] | null;
  detectors?: Schemas["Coverage"][];
}

function FindingRow({ sequence, finding, numbering }: Pick<Props, "sequence" | "numbering"> & { finding: Finding }) {
  const view = useView();
  const { name, origin, colour, parts } = finding;
  const [first] = parts;
  const chosen = isChosen(finding, view.get("site"));
  const authors = spansOf(finding).flatMap(({ start }) => numbering?.[start - 1] ?? []);
  return (
    <tr>
      <td>
        <button
          aria-pressed={chosen}
          onClick={() => view.set({ site: chosen ? undefined : partKey(finding, first), feature: undefined })}
        >
          <Swatch colour={colour} /> <b>{name}:</b> <span className="place">{describePlace(sequence, finding)}</span>
          {authors.length > 0 && <span className="muted"> at {authors.map(authorId).join(", ")}</span>}
          {parts.some((part) => isCalledSite(part) && part.check?.passed === false) && (
            <span className="error"> failed a check</span>
          )}
        </button>
      </td>
      <td>
        {isRegion(first) ? (
          first.pfam && (
            <a href={`https://www.ebi.ac.uk/interpro/entry/pfam/${encodeURIComponent(first.pfam)}/`} rel="noreferrer">
              {first.pfam}
            </a>
          )
        ) : (
          <OriginTag origin={origin} />
        )}
      </td>
      <td className="number">{describeScores(finding)}</td>
    </tr>
  );
}

/** Choosing a row paints its finding, and opens the reasons for a predicted one. */
export function FindingTable({ sequence, findings, numbering, detectors }: Props) {
  const chosen = useView().get("site");
  const regions = findings.some(({ parts }) => isRegion(parts[0]));
  return (
    <div className="findings scroll">
      <table className="choices">
        {findings.some(({ origin }) => origin === "predicted") && (
          <thead>
            <tr>
              <th>Choose one to see why</th>
              <th>{regions ? "Pfam" : "Origin"}</th>
              <th className="number">
                <Term name="Probability" />
              </th>
            </tr>
          </thead>
        )}
        <tbody>
          {findings.map((finding) => (
            <Fragment key={partKey(finding, finding.parts[0])}>
              <FindingRow sequence={sequence} finding={finding} numbering={numbering} />
              {finding.origin === "predicted" && isChosen(finding, chosen) && (
                <tr className="reasons">
                  <td colSpan={3}>
                    <Reasons
                      sequence={sequence}
                      finding={finding}
                      coverage={detectors?.find(({ type }) => type === finding.parts[0].type)}
                    />
                  </td>
                </tr>
              )}
            </Fragment>
          ))}
        </tbody>
      </table>
    </div>
  );
}
