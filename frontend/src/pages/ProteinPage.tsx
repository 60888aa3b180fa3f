import { useParams } from "react-router";

import { useProtein, useSimilarProteins, useStoredFeatures } from "../api/hooks";
import { useSubmit } from "../api/jobs";
import { Alert } from "../components/Alert";
import { Pending } from "../components/Pending";
import { describeFold, withoutId } from "../format";
import { Neighbours } from "../protein/Neighbours";
import { ProteinView } from "../protein/ProteinView";
import { WriteButton } from "../components/WriteButton";

export function ProteinPage() {
  const { id = "" } = useParams();
  const [{ data: protein, error }, stored, similar, submit] = [useProtein(id), useStoredFeatures(id), useSimilarProteins(id), useSubmit()];
  if (protein?.id !== id || !stored.data) return <Pending error={error ?? stored.error} what={id} />;
  const name = withoutId(id, protein.name);
  return (
    <>
      <title>{`${id} · foldlens`}</title>
      <h1>{id} {name}</h1>
      <p className="facts">
        <span>{describeFold(protein, protein.model)}</span>
        <WriteButton disabled={submit.isPending} onClick={() => submit.mutate({ input: `>${id} ${name}\n${protein.sequence}`, force_protein: true })}>
          Call its sites and rank every feature
        </WriteButton>
        <Alert error={submit.error} />
      </p>
      <ProteinView protein={protein} subject={{ body: { protein: id, force_protein: false } }} features={stored.data.items}>
        <Neighbours items={similar.data?.items ?? []} />
      </ProteinView>
    </>
  );
}
