import type { Protein } from "../api/client";
import { capitalised, spaced } from "../format";
import type { Row } from "../proteins/SequenceTracks";
import { isRegion, type Finding } from "./findings";
import { OriginTag } from "./OriginTag";
import { paintFindings } from "./painting";

const rowName = ({ name, parts: [first] }: Finding) => (isRegion(first) ? capitalised(spaced(first.type)) : name);
const rowKey = (finding: Finding) => `${rowName(finding)}, ${finding.origin}`;

/** A track for each type of region and each name of site. No track mixes origins. */
export function findingRows(protein: Protein, findings: Finding[]): Row[] {
  return [...new Map(findings.map((finding) => [rowKey(finding), finding]))].map(([key, example]) => {
    const own = findings.filter((finding) => rowKey(finding) === key);
    return {
      key,
      title: key,
      name: (
        <>
          <OriginTag origin={example.origin} /> {rowName(example)}
        </>
      ),
      colours: paintFindings(protein, own).colours,
      labels: own.flatMap(({ colour, parts: [first] }) => (isRegion(first) ? [{ ...first, colour }] : [])),
      striped: example.origin === "transferred",
    };
  });
}
