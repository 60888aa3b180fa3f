import type { Schemas } from "../api/client";
import { Term } from "../components/Term";
import { number, percent, spaced } from "../format";
import { BarChart } from "./BarChart";
import { SequenceLogo } from "./SequenceLogo";
import { StrongSiteProfile } from "./StrongSiteProfile";

const DISTANCES = ["<5", "5–6", "6–8", "8–10", "10–12", "12–15", "15–20", "20–30", "30+"];
const FAINT = 0.1;

function Enrichment({ rows }: { rows: Schemas["Enrichment"][] }) {
  const found = rows
    .filter(({ share }) => share > 0)
    .toSorted((a, b) => b.share / b.background - a.share / a.background);
  return (
    <section aria-label="Known annotations">
      <h2>
        Known annotations <small>at its strong sites</small>
      </h2>
      {found.length === 0 ? (
        <p className="muted">
          {rows.length ? "None of them is at an annotated site." : "Too few of them are on annotated proteins to tell."}
        </p>
      ) : (
        <table className="tight">
          <thead>
            <tr>
              <th>UniProt type</th>
              <th className="number">Its sites</th>
              <th className="number">All sites</th>
              <th className="number">
                <Term name="Enrichment" />
              </th>
            </tr>
          </thead>
          <tbody>
            {found.map(({ type, share, background, sites }) => (
              <tr key={type}>
                <td>{spaced(type)}</td>
                <td className="number">
                  {percent(share)} of {sites.toLocaleString("en")}
                </td>
                <td className="number">{percent(background)}</td>
                <td className="number">{number(Number((share / background).toPrecision(2)))}×</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}

/** A feature's statistics, a panel for each. */
export function FeatureStatistics({ feature }: { feature: Schemas["FeatureReply"] }) {
  const { peak, histogram, logos, distances, enrichment } = feature.evidence.portrait;
  const step = peak / histogram.length;
  return (
    <div className={`columns roomy ${feature.track}`}>
      <div>
        {peak > 0 && (
          <section aria-label="Activations">
            <h2>
              Activations <small>on the proteins that it was fitted on</small>
            </h2>
            <BarChart
              feature={feature}
              bars={histogram.map((share, bin) => [number(step * (bin + 0.5)), share])}
              every={4}
              axis="activation"
              of="sites"
            />
          </section>
        )}
        <Enrichment rows={enrichment} />
      </div>
      <section aria-label="Where it fires">
        <h2>Where it fires</h2>
        {feature.proteins > 0 && (
          <BarChart feature={feature} bars={Object.entries(feature.residues)} axis="residue type" of="activation" />
        )}
        {feature.proteins > 0 && feature.separations && (
          <BarChart
            feature={feature}
            bars={Object.entries(feature.separations)}
            axis="separation in sequence (residues)"
            of="activation"
          />
        )}
        {distances && (
          <BarChart
            feature={feature}
            bars={distances.map((share, bin) => [DISTANCES[bin] ?? "", share])}
            axis="Cβ distance (Å)"
            of="strong sites"
          />
        )}
        {logos.some((columns) => columns.some((column) => Object.values(column).some((bits) => bits > FAINT))) ? (
          logos.map((columns, end) => (
            <SequenceLogo
              feature={feature}
              key={end}
              columns={columns}
              site={logos.length > 1 ? `end ${"ij"[end]} of its strong pairs` : "its strong sites"}
            />
          ))
        ) : (
          <p className="muted">It has no residue logo: no letter near its strong sites reaches {FAINT} bits.</p>
        )}
      </section>
      <StrongSiteProfile evidence={feature.evidence} />
    </div>
  );
}
