import type { Protein } from "../api/client";
import { capitalised, spaced } from "../format";
import type { Row } from "../proteins/tracks";
import { extentOf, isRegion, partnerOf, spansOf, type Finding } from "./findings";
import { describeFinding } from "./format";
import { OriginTag } from "./OriginTag";
import { keysOf } from "./painting";

const rowName = ({ name, parts: [first] }: Finding) => (isRegion(first) ? capitalised(spaced(first.type)) : name);
const rowKey = (finding: Finding) => `${rowName(finding)} (${finding.origin})`;

/** A track for each type of region and each name of site. No track mixes origins. */
export function findingRows({ sequence }: Protein, findings: Finding[], choose: (finding: Finding) => void): Row[] {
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
      colours: [],
      // The nearest relative's site is drawn last, so that it is the one that a click chooses.
      labels: own.toReversed().flatMap((finding) =>
        spansOf(finding).map(({ start, end }) => ({
          start,
          end,
          colour: finding.colour,
          name: isRegion(finding.parts[0]) ? finding.name : undefined,
          title: describeFinding(sequence, finding),
          onChoose: () => choose(finding),
        })),
      ),
      bonds: own.flatMap((one) => (partnerOf(one.parts[0]) === null ? [] : [{ ...extentOf(one), colour: one.colour }])),
      striped: example.origin === "transferred",
      legend: { scales: [], keys: keysOf(own) },
    };
  });
}
