import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Choice } from "../components/Choice";
import { Notes } from "../components/Notes";
import { FileLinks } from "../proteins/FileLinks";
import { asFasta, describeFold } from "../proteins/format";
import { ProteinView } from "../proteins/ProteinView";
import { ExperimentLinks } from "./ExperimentLinks";
import { CARD_KINDS } from "./kinds";

const OF_ONE_PROTEIN = ["feature", "finding", "at", "zoom", ...CARD_KINDS];

export function AnnotationView({ id, annotation }: { id: string; annotation: Schemas["Annotation"] }) {
  const view = useView();
  const { proteins, provenance, refused, detectors } = annotation;
  const protein = (proteins.find((one) => one.id === view.get("protein")) ??
    proteins[0]) as Schemas["AnnotatedProtein"];
  const file = (extension: string) => `/api/submissions/${id}/files/${protein.id}.${extension}`;
  return (
    <>
      <title>{`${protein.id} · foldlens`}</title>
      <h1>{protein.name || protein.id}</h1>
      <p className="facts">
        {proteins.length > 1 && (
          <Choice
            name="protein"
            label="Protein"
            value={protein.id}
            options={proteins.map((one) => one.id)}
            clears={OF_ONE_PROTEIN}
          />
        )}
        <span>{describeFold(protein, provenance.model)}</span>
        <FileLinks address={file} />
        <a href={file("json")}>JSON</a>
      </p>
      <ExperimentLinks protein={protein.id} parent={id} />
      <Notes notes={refused} className="error" />
      <ProteinView
        protein={protein}
        subject={{ parent: id, body: { input: asFasta(protein), force_protein: true } }}
        features={protein.features}
        annotated={{ protein, detectors }}
        similar={protein.similar}
      />
    </>
  );
}
