import type { Schemas } from "../api/client";
import { spaced } from "../format";
import { isRegion, isSiteType, type Finding } from "./findings";
import { FindingTable } from "./FindingTable";
import { describeSearch } from "./format";
import { OriginTag } from "./OriginTag";

interface Props {
  protein: Schemas["AnnotatedProtein"];
  detectors: Schemas["Coverage"][];
  findings: Finding[];
}

function Coverage({ detectors }: Pick<Props, "detectors">) {
  const sought = detectors.filter(({ called }) => called);
  const unsought = detectors.filter(({ called }) => !called);
  return (
    <details>
      <summary>What was looked for, and how much of it is found</summary>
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

/** The protein's own regions and sites. Transferred sites are listed with the relative that they come from. */
export function FindingList({ protein: { sequence, numbering }, detectors, findings }: Props) {
  const regions = findings.filter(({ parts }) => isRegion(parts[0]));
  const sites = findings.filter(({ parts, origin }) => !isRegion(parts[0]) && origin !== "transferred");
  const sought = detectors.flatMap(({ type, called }) => (called ? [type] : []));
  const shared = { sequence, numbering, detectors };
  return (
    <>
      {(regions.length > 0 || !sought.every(isSiteType)) && (
        <section aria-label="Regions" className="own">
          <h2>Domains and motifs {regions.length > 0 && <OriginTag origin="predicted" />}</h2>
          {regions.length > 0 ? (
            <FindingTable {...shared} findings={regions} />
          ) : (
            <p>None was called. The atlas knows only some families, so it may still have one.</p>
          )}
        </section>
      )}
      <section aria-label="Sites" className="own">
        <h2>Sites</h2>
        {!sites.some(({ origin }) => origin === "predicted") && (
          <p>
            {sought.some(isSiteType)
              ? "None was called, of the types that were looked for."
              : "This atlas calls no type of site."}
          </p>
        )}
        {sites.length > 0 && <FindingTable {...shared} findings={sites} />}
        <Coverage detectors={detectors} />
      </section>
    </>
  );
}
