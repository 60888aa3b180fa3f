import { useMemo } from "react";
import { Link } from "react-router";

import type { Schemas } from "../api/client";
import { count, number, percent } from "../format";
import { paintActivations, paintConfidence, paintSite } from "../painting";
import { useView } from "../view";
import { ContactMap } from "./ContactMap";
import { FeatureExperiments, Mutations } from "./Experiments";
import { trackClass } from "./FeatureLink";
import { Notes } from "./Notes";
import { PaintedProtein } from "./PaintedProtein";
import { SiteList, siteKey } from "./SiteList";
import { Term } from "./Term";

type Protein = Schemas["AnnotatedProtein"];

const DOWNLOADS = { cif: "mmCIF", tsv: "Table", gff3: "GFF3", mvsj: "MolViewSpec", pml: "PyMOL", cxc: "ChimeraX" };

function Choice({ name, value, options }: { name: "protein" | "tap" | "rank"; value: string; options: string[] }) {
  const view = useView();
  return (
    <label>
      {{ protein: "Protein", tap: <Term name="Tap" />, rank: "Rank by" }[name]}{" "}
      <select value={value} onChange={({ target }) => view.set({ [name]: target.value, feature: undefined, site: undefined })}>
        {options.map((option) => (
          <option key={option}>{option}</option>
        ))}
      </select>
    </label>
  );
}

function RankedFeatures({ protein, taps }: { protein: Protein; taps: string[] }) {
  const view = useView();
  const tap = view.get("tap") ?? taps.findLast((name) => name.startsWith("pair")) ?? taps[0] ?? "";
  const rank = view.get("rank") === "prevalence" ? "prevalence" : "max";
  const ranked = protein.features.filter((feature) => feature.tap === tap).toSorted((a, b) => b[rank] - a[rank]);
  return (
    <section aria-label="Ranked features">
      <div className="controls">
        <Choice name="tap" value={tap} options={taps} />
        <Choice name="rank" value={rank} options={["max", "prevalence"]} />
      </div>
      <table className="choices">
        <thead>
          <tr>
            <th><Term name="Feature" /> (choose one to paint it)</th>
            <th className="number"><Term name="Max" /></th>
            <th className="number"><Term name="Prevalence" /></th>
          </tr>
        </thead>
        <tbody>
          {ranked.slice(0, 10).map(({ id, label, label_origin: origin, label_score: score, max, prevalence }) => {
            const chosen = id === view.get("feature");
            return (
              <tr key={id}>
                <td>
                  <button aria-pressed={chosen} title={`${label} (${origin ?? "never seen in the atlas"}${score ? `, score ${percent(score)}` : ""})`} onClick={() => view.set({ feature: chosen ? undefined : id, site: undefined })}>
                    <span className={trackClass(id)}>{id}</span> {label}
                  </button>
                </td>
                <td className="number">{number(max)}</td>
                <td className="number">{percent(prevalence)}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </section>
  );
}

export function AnnotationView({ id, annotation }: { id: string; annotation: Schemas["Annotation"] }) {
  const view = useView();
  const { proteins, provenance, refused } = annotation;
  const protein = (proteins.find((one) => one.id === view.get("protein")) ?? proteins[0]) as Protein;
  const feature = protein.features.find((one) => one.id === view.get("feature"));
  const site = protein.sites.find((one) => siteKey(one) === view.get("site"));
  const painting = useMemo(() => {
    if (feature) return paintActivations(protein, feature.activations, feature.atlas_max ?? feature.max);
    return site ? paintSite(protein, site) : paintConfidence(protein);
  }, [protein, feature, site]);
  const given = protein.structure;
  const onGiven = given !== null && view.get("on") === "given";
  const drawn = useMemo(
    () => (onGiven ? { ...protein, mmcif: given.mmcif, ca: given.ca.map((point) => point ?? []) } : protein),
    [protein, given, onGiven],
  );
  const confidence = protein.plddt.reduce((sum, value) => sum + value) / protein.plddt.length;
  return (
    <>
      <title>{`${protein.id} · foldlens`}</title>
      <h1>{protein.name || protein.id}</h1>
      <p className="facts">
        {proteins.length > 1 && <Choice name="protein" value={protein.id} options={proteins.map((one) => one.id)} />}
        <span>{count(protein.sequence.length, "residue")}, folded by {(provenance.model.folded_by ?? provenance.model).name}</span>
        <span>Mean confidence {confidence.toFixed(0)} ({provenance.model.confidence})</span>
        {Object.entries(DOWNLOADS).map(([extension, name]) => (
          <a key={name} href={`/api/submissions/${id}/files/${protein.id}.${extension}`}>{name}</a>
        ))}
        <a download={`${protein.id}.json`} href={`/api/submissions/${id}`}>JSON</a>
      </p>
      <Notes notes={refused} className="error" />
      <div className="split">
        <div>
          <PaintedProtein protein={drawn} painting={painting} numbering={protein.numbering} />
          {given && (
            <p className="facts">
              <label>
                <input type="checkbox" checked={onGiven} onChange={() => view.set({ on: onGiven ? undefined : "given" })} />{" "}
                Paint on chain {given.chain} of the {given.source === "unstated" ? "given structure" : given.source}
              </label>
              <span className="muted">Against it, the fold has TM-score {given.tm_score.toFixed(2)} and Cα lDDT {given.lddt.toFixed(2)}.</span>
            </p>
          )}
          {feature?.atlas_max && <Link to={view.to(`/features/${feature.id}`)}>See {feature.id} across the atlas</Link>}
          <Notes notes={protein.notes} />
        </div>
        <aside>
          <SiteList protein={protein} detectors={annotation.detectors} />
          <RankedFeatures protein={protein} taps={Object.keys(provenance.dictionaries)} />
          <ContactMap protein={protein} painting={painting} />
        </aside>
      </div>
      <FeatureExperiments protein={protein} feature={feature?.id} />
      <Mutations protein={protein} />
    </>
  );
}
