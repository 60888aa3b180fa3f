import type { ReactNode } from "react";

import type { Schemas } from "../api/client";
import { spaced } from "../format";
import type { Numbering } from "../proteins/rulers";
import { isRegion, isSiteType, type Finding } from "./findings";
import { FindingTable } from "./FindingTable";
import { describeSearch } from "./format";

interface Props {
  sequence: string;
  numbering?: Numbering;
  findings: Finding[];
  /** Undefined where nothing has been called on this protein yet. */
  detectors?: Schemas["Coverage"][];
  /** A way to have them called. */
  offer?: ReactNode;
}

function Coverage({ detectors }: { detectors: Schemas["Coverage"][] }) {
  const sought = detectors.filter(({ called }) => called);
  const unsought = detectors.filter(({ called }) => !called);
  return (
    <details>
      <summary>What was looked for, and what was not</summary>
      {sought.length > 0 && <p className="muted small">Looked for: {sought.map(describeSearch).join(", ")}.</p>}
      {unsought.length > 0 && (
        <>
          <p className="muted small">Not looked for:</p>
          <ul className="muted small" aria-label="Not looked for">
            {unsought.map(({ type, reason }) => (
              <li key={type}>
                <b>{spaced(type)}</b>
                {reason && `: ${reason}`}
              </li>
            ))}
          </ul>
        </>
      )}
    </details>
  );
}

/** Finding nothing is weak evidence, and none at all where nothing was sought. */
function Absences({ findings, detectors }: Required<Pick<Props, "findings" | "detectors">>) {
  const sought = detectors.flatMap(({ type, called }) => (called ? [type] : []));
  const predicted = findings.flatMap(({ origin, parts }) => (origin === "predicted" ? [parts[0].type] : []));
  const missing = [
    ...(!sought.every(isSiteType) && predicted.every(isSiteType) ? ["domain"] : []),
    ...(sought.some(isSiteType) && !predicted.some(isSiteType) ? ["site"] : []),
  ];
  const text = sought.length
    ? missing.length > 0 && `No ${missing.join(" or ")} is predicted. The atlas knows only some, so it may have one.`
    : "This atlas calls no type of domain or site.";
  return text && <p className="muted small">{text}</p>;
}

/** The protein's own regions and sites. Transferred sites are listed with the relative that they come from. */
export function FindingList({ sequence, numbering, findings, detectors, offer }: Props) {
  const regions = findings.filter(({ parts }) => isRegion(parts[0]));
  const sites = findings.filter(({ parts, origin }) => !isRegion(parts[0]) && origin !== "transferred");
  const shared = { sequence, numbering, all: findings };
  return (
    <>
      {regions.length > 0 && (
        <section aria-label="Regions" className="own">
          <h2>Domains and motifs</h2>
          <FindingTable {...shared} findings={regions} headed />
        </section>
      )}
      <section aria-label="Sites" className="own">
        <h2>{regions.length > 0 ? "Sites" : "Domains and sites"}</h2>
        {offer}
        {sites.length > 0 && <FindingTable {...shared} findings={sites} headed={regions.length === 0} />}
        {detectors && <Absences findings={findings} detectors={detectors} />}
        {detectors && <Coverage detectors={detectors} />}
      </section>
    </>
  );
}
