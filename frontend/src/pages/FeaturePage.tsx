import { useEffect, useMemo } from "react";
import { useParams } from "react-router";

import type { Schemas } from "../api/client";
import { useFeature, useProtein } from "../api/hooks";
import { Bars } from "../components/Bars";
import { ContactMap } from "../components/ContactMap";
import { EdgeList } from "../components/EdgeList";
import { trackClass } from "../components/FeatureLink";
import { LabelPanel } from "../components/LabelPanel";
import { Notes } from "../components/Notes";
import { PaintedProtein } from "../components/PaintedProtein";
import { Pending } from "../components/Pending";
import { Profile } from "../components/Profile";
import { Term } from "../components/Term";
import { count, number, percent } from "../format";
import { paintActivations } from "../painting";
import { useView } from "../view";

type Feature = Schemas["FeatureReply"];

const NOWHERE = { i: [], j: null, values: [] };

function Examples({ feature, chosen }: { feature: Feature; chosen?: string }) {
  const view = useView();
  return (
    <section aria-label="Strongest proteins">
      <h2>Strongest proteins</h2>
      <table className="choices">
        <thead>
          <tr>
            <th>Protein</th>
            <th className="number">{feature.track === "pair" ? "Pairs" : "Residues"}</th>
            <th className="number"><Term name="Max" /></th>
          </tr>
        </thead>
        <tbody>
          {feature.examples.map(({ protein, name, count: sites, max }) => (
            <tr key={protein}>
              <td>
                <button aria-pressed={protein === chosen} title={name} onClick={() => view.set({ protein })}>
                  <b>{protein}</b> {name.startsWith(`${protein} `) ? name.slice(protein.length) : name}
                </button>
              </td>
              <td className="number">{sites}</td>
              <td className="number">{number(max)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function FeatureView({ feature }: { feature: Feature }) {
  const wanted = useView().get("protein");
  const chosen = feature.examples.find(({ protein }) => protein === wanted) ?? feature.examples[0];
  const { data: protein, error } = useProtein(chosen?.protein);
  // While the next protein loads the last one is still shown, and must never wear another's activations.
  const painting = useMemo(() => {
    const shown = feature.examples.find((example) => example.protein === protein?.id);
    return protein && paintActivations(protein, shown?.activations ?? NOWHERE, feature.max);
  }, [feature, protein]);
  return (
    <>
      <title>{`${feature.id} · foldlens`}</title>
      <h1>
        <span className={trackClass(feature.id)}>{feature.id}</span> {feature.label}
      </h1>
      <p className="facts">
        <span><Term name="Label" /> {feature.label_origin}</span>
        {feature.label_score !== null && <span><Term name="Score" /> {percent(feature.label_score)}</span>}
        <span><Term name="Max" /> {number(feature.max)}</span>
        <span><Term name="Frequency" /> {percent(feature.frequency)}</span>
        <span><Term name="Proteins" /> {feature.proteins}</span>
      </p>
      <div className="split">
        <div>
          {!chosen ? (
            <p className="state">This feature fires in the proteins that labels were fitted on, but in none of this atlas's.</p>
          ) : protein && painting ? (
            <>
              <PaintedProtein protein={protein} painting={painting} />
              <p className="muted">
                {protein.id}, {count(protein.sequence.length, "residue")}, as predicted by {(feature.model.folded_by ?? feature.model).name}.
              </p>
              <Notes notes={protein.notes} />
            </>
          ) : (
            <Pending error={error} what="the structure" />
          )}
        </div>
        <aside>
          <LabelPanel feature={feature} />
          {chosen && <Examples feature={feature} chosen={chosen.protein} />}
          {feature.track === "pair" && chosen && protein && painting && <ContactMap protein={protein} painting={painting} />}
        </aside>
      </div>
      <div className="columns">
        <div className={feature.track}>
          <Profile evidence={feature.evidence} />
        </div>
        {chosen && (
          <section className={feature.track}>
            <h2>Where it fires</h2>
            <Bars shares={feature.residues} axis="residue type" />
            {feature.separations && <Bars shares={feature.separations} axis="separation in sequence (residues)" />}
          </section>
        )}
        <EdgeList feature={feature.id} direction="in" />
        <EdgeList feature={feature.id} direction="out" />
      </div>
    </>
  );
}

export function FeaturePage() {
  const { id = "" } = useParams();
  const { data, error } = useFeature(id);
  useEffect(() => void scrollTo(0, 0), [id]);
  return data ? <FeatureView feature={data} /> : <Pending error={error} what={id} />;
}
