import { useParams } from "react-router";

import { useView } from "../browser/view";
import { Alert } from "../components/Alert";
import { Placeholder } from "../components/Placeholder";
import { WriteButton } from "../components/WriteButton";
import { ExperimentLinks } from "../jobs/ExperimentLinks";
import { useSubmit } from "../jobs/submissions";
import { FileLinks } from "./FileLinks";
import { describeFold, withoutId } from "./format";
import { ProteinView } from "./ProteinView";
import { useProtein, useSimilarProteins, useStoredFeatures, useStoredFindings } from "./queries";

export function ProteinPage() {
  const { id: asked = "" } = useParams();
  const { to } = useView();
  const { data: protein, error, isPlaceholderData } = useProtein(asked);
  const features = useStoredFeatures(asked);
  const found = useStoredFindings(asked);
  const similar = useSimilarProteins(asked);
  const submit = useSubmit();
  if (!protein || isPlaceholderData || !features.data || !found.data) {
    return <Placeholder error={error ?? features.error ?? found.error} what={asked} />;
  }
  const { id } = protein;
  const name = withoutId(id, protein.name);
  const annotate = (
    <>
      <p>
        {!found.data.findings && "This atlas has not stored its domains and sites. "}
        <WriteButton
          className={found.data.findings ? "tool" : "primary"}
          disabled={submit.isPending}
          onClick={() => submit.mutate({ input: `>${id} ${name}\n${protein.sequence}`, force_protein: true })}
        >
          {found.data.findings ? "Run the model to rank every feature" : "Annotate it"}
        </WriteButton>
      </p>
      <Alert error={submit.error} />
    </>
  );
  return (
    <>
      <title>{`${name || id} · foldlens`}</title>
      <h1>
        {name} <span className={name ? "accession" : undefined}>{id}</span>
      </h1>
      <p className="facts">
        <span>{describeFold(protein, protein.model)}</span>
        {found.data.findings && <FileLinks address={(extension) => to(`/api/proteins/${id}/files/${extension}`)} />}
      </p>
      <ExperimentLinks protein={id} />
      <ProteinView
        key={id}
        protein={protein}
        subject={{ body: { protein: id, force_protein: false } }}
        features={features.data.items}
        stored={{ ...found.data, features: features.data.total, annotate }}
        similar={similar.data?.items}
      />
    </>
  );
}
