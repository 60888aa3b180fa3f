import { Link } from "react-router";

import type { Protein, Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Swatch } from "../components/Swatch";
import { Term } from "../components/Term";
import { FeatureLink } from "../features/FeatureLink";
import { featureName } from "../features/onProtein";
import { percent, probability, signed } from "../format";
import { Answer } from "../proteins/Answer";
import type { ProteinLinks } from "../proteins/links";
import { isCalledSite, isRegion, overlap, type Finding, type Region, type Site } from "./findings";
import { describePartner, describePlace, describeScores, describeSpan } from "./format";
import { OriginTag } from "./OriginTag";
import { whyNoBond } from "./painting";

function Causes({ call: { features, remainder } }: { call: Site | Region }) {
  return (
    <table className="causes">
      <thead>
        <tr>
          <th>The features behind it</th>
          <th className="number">Log-odds</th>
        </tr>
      </thead>
      <tbody>
        {features.map((feature) => (
          <tr key={feature.id}>
            <td>
              {featureName(feature)} <FeatureLink id={feature.id} />
            </td>
            <td className="number">{signed(feature.logit)}</td>
          </tr>
        ))}
        {remainder !== null && (
          <tr>
            <td>
              <Term name="Remainder" />, which no feature holds
            </td>
            <td className="number">{signed(remainder)}</td>
          </tr>
        )}
      </tbody>
    </table>
  );
}

/** Each of a site's residues was called on its own, so each has its own reasons. */
function SiteReasons({ sequence, site, open, why }: { sequence: string; site: Site; open: boolean; why: string }) {
  const name = describeSpan(sequence, site);
  return (
    <details open={open}>
      <summary>
        <b>{name}</b> probability {probability(site.score)}, <Term name="Confidence" /> {site.plddt.toFixed(0)}
        {site.check?.passed === false && <span className="error"> failed its check</span>}
      </summary>
      {site.type === "disulfide" && <p>{describePartner(site)}</p>}
      {site.check && (
        <p>
          <Term name="Check" /> {site.check.passed ? "passed" : "failed"}: {site.check.name}.
        </p>
      )}
      <Causes call={site} />
      <p>
        <Link to={why}>Why at {name}?</Link>
      </p>
    </details>
  );
}

function Source({ finding, onRecord }: { finding: Finding; onRecord: string[] }) {
  const { to } = useView();
  const { origin, relative, parts } = finding;
  const [first] = parts;
  return (
    <p>
      <OriginTag origin={origin} /> {origin === "known" && "On record for this protein. The model had no part in it."}
      {relative && (
        <>
          On record for <Link to={to(`/proteins/${relative}`)}>{relative}</Link>, and carried along the alignment. It is
          not known for this protein.
        </>
      )}
      {origin === "predicted" && (
        <>
          <Term name="Probability" /> <b>{describeScores(finding)}</b>.
          {onRecord.length > 0 && ` The record has ${onRecord.join(", ")}.`}
        </>
      )}{" "}
      {isRegion(first) && first.pfam && (
        <a href={`https://www.ebi.ac.uk/interpro/entry/pfam/${encodeURIComponent(first.pfam)}/`} rel="noreferrer">
          Pfam {first.pfam}
        </a>
      )}
    </p>
  );
}

interface Props {
  /** As it is drawn, which may be the given structure. */
  protein: Protein;
  finding: Finding;
  all: Finding[];
  detectors: Schemas["Coverage"][];
  links: ProteinLinks;
}

/** Where the chosen finding comes from and, if it was predicted, why. */
export function FindingAnswer({ protein, finding, all, detectors, links }: Props) {
  const { sequence } = protein;
  const [first] = finding.parts;
  const coverage = finding.origin === "predicted" ? detectors.find(({ type }) => type === first.type) : undefined;
  const onRecord = all.filter((other) => other.origin === "known" && overlap(finding, other));
  const unbonded = whyNoBond(protein, finding);
  const title = (
    <>
      <Swatch colour={finding.colour} /> {finding.name}: {describePlace(sequence, finding)}
    </>
  );
  const why = (
    <Link className="button why" to={links.whySite(first)} title="Trace it through the model">
      Why?
    </Link>
  );
  return (
    <Answer label="Chosen finding" title={title} choice="finding" action={why}>
      <Source finding={finding} onRecord={onRecord.map((known) => describePlace(sequence, known))} />
      {unbonded && <p className="notice">{unbonded}</p>}
      {isRegion(first) && <Causes call={first} />}
      {finding.parts.filter(isCalledSite).map((site) => (
        <SiteReasons key={site.start} sequence={sequence} site={site} open={site === first} why={links.whySite(site)} />
      ))}
      {coverage?.precision && coverage.recall ? (
        <p className="muted">
          On held-out proteins {percent(coverage.precision)} of such calls were right, and they found{" "}
          {percent(coverage.recall)} of the known ones.
        </p>
      ) : null}
    </Answer>
  );
}
