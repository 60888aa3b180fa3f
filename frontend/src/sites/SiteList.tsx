import { Fragment } from "react";

import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Term } from "../components/Term";
import { FeatureLink } from "../features/FeatureLink";
import { percent, probability, spaced } from "../format";
import { authorId } from "../proteins/format";
import { describePartner } from "./format";

type Site = Schemas["Site"];

export const siteKey = (site: Site) => `${site.type}.${site.start}`;

function Reasons({ site, coverage }: { site: Site; coverage?: Schemas["Coverage"] }) {
  return (
    <tr className="reasons">
      <td colSpan={4}>
        {site.check && (
          <p>
            {site.check.passed ? "Passed" : "Failed"} its check: {site.check.name}.
          </p>
        )}
        {site.features.map(({ id, label, logit }) => (
          <p key={id}>
            <FeatureLink id={id} /> {label} <span className="muted">+{logit.toFixed(1)} log-odds</span>
          </p>
        ))}
        {coverage?.precision && coverage.recall && (
          <p className="muted">
            On held-out proteins {percent(coverage.precision)} of such calls were right, and they found{" "}
            {percent(coverage.recall)} of the known sites.
          </p>
        )}
      </td>
    </tr>
  );
}

export function SiteList({
  protein,
  detectors,
}: {
  protein: Schemas["AnnotatedProtein"];
  detectors: Schemas["Coverage"][];
}) {
  const view = useView();
  const sought = detectors.flatMap(({ type, called, recall }) =>
    called ? [`${spaced(type)} (finds ${percent(recall ?? 0)})`] : [],
  );
  const unsought = detectors.filter(({ called }) => !called);
  return (
    <section aria-label="Called sites" className="sites">
      <h2>Called sites</h2>
      {protein.sites.length === 0 ? (
        <p>{sought.length > 0 ? "None of the types that were looked for." : "This atlas calls no type of site."}</p>
      ) : (
        <div className="scroll">
          <table className="choices">
            <thead>
              <tr>
                <th>Site (choose one to see why)</th>
                {(["Probability", "Confidence", "Check"] as const).map((name) => (
                  <th key={name} className="number">
                    <Term name={name} />
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {protein.sites.map((site) => {
                const { type, start, end, check } = site;
                const row = protein.numbering?.[start - 1];
                const chosen = siteKey(site) === view.get("site");
                return (
                  <Fragment key={siteKey(site)}>
                    <tr>
                      <td>
                        <button
                          aria-pressed={chosen}
                          onClick={() => view.set({ site: chosen ? undefined : siteKey(site), feature: undefined })}
                        >
                          <b>{start === end ? `${protein.sequence[start - 1]}${start}` : `${start}–${end}`}</b>{" "}
                          {spaced(type)}
                          {row && <span className="muted"> at {authorId(row)}</span>}
                        </button>
                      </td>
                      <td className="number">{probability(site.score)}</td>
                      <td className="number">{site.plddt.toFixed(0)}</td>
                      <td className={check?.passed ? "number" : "number error"}>
                        {check && (check.passed ? "passed" : "failed")}
                      </td>
                    </tr>
                    {type === "disulfide" && (
                      <tr className="reasons">
                        <td colSpan={4} className="muted">
                          {describePartner(site)}
                        </td>
                      </tr>
                    )}
                    {chosen && <Reasons site={site} coverage={detectors.find((one) => one.type === type)} />}
                  </Fragment>
                );
              })}
            </tbody>
          </table>
        </div>
      )}
      {sought.length > 0 && <p className="muted">Looked for: {sought.join(", ")}.</p>}
      {unsought.length > 0 && (
        <>
          <p className="muted">Not looked for:</p>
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
    </section>
  );
}
