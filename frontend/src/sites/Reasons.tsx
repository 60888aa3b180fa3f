import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Term } from "../components/Term";
import { FeatureLink } from "../features/FeatureLink";
import { percent, probability, signed } from "../format";
import { isCalledSite, isRegion, partKey, type Finding, type Region, type Site } from "./findings";
import { describePartner, describeSpan } from "./format";

function Causes({ call: { features, remainder } }: { call: Site | Region }) {
  return (
    <>
      {features.map(({ id, label, logit }) => (
        <p key={id}>
          <FeatureLink id={id} /> {label} <span className="muted">{signed(logit)} log-odds</span>
        </p>
      ))}
      {remainder !== null && (
        <p>
          <Term name="Remainder" />, which no feature holds <span className="muted">{signed(remainder)} log-odds</span>
        </p>
      )}
    </>
  );
}

interface Props {
  sequence: string;
  finding: Finding;
  coverage?: Schemas["Coverage"];
}

/** Why a finding was predicted. Each of a site's residues was called on its own, so each has its own reasons. */
export function Reasons({ sequence, finding, coverage }: Props) {
  const chosen = useView().get("site");
  const [first] = finding.parts;
  return (
    <>
      {isRegion(first) && <Causes call={first} />}
      {finding.parts.filter(isCalledSite).map((site) => (
        <details key={site.start} open={partKey(finding, site) === chosen}>
          <summary>
            <b>{describeSpan(sequence, site)}</b> probability {probability(site.score)}, <Term name="Confidence" />{" "}
            {site.plddt.toFixed(0)}
            {site.check?.passed === false && <span className="error"> failed its check</span>}
          </summary>
          {site.type === "disulfide" && <p>{describePartner(site)}</p>}
          {site.check && (
            <p>
              <Term name="Check" /> {site.check.passed ? "passed" : "failed"}: {site.check.name}.
            </p>
          )}
          <Causes call={site} />
        </details>
      ))}
      {coverage?.precision && coverage.recall && (
        <p className="muted">
          On held-out proteins {percent(coverage.precision)} of such calls were right, and they found{" "}
          {percent(coverage.recall)} of the known ones.
        </p>
      )}
    </>
  );
}
