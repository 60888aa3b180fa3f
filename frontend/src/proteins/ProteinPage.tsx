import { useParams } from "react-router";

import { Alert } from "../components/Alert";
import { Placeholder } from "../components/Placeholder";
import { WriteButton } from "../components/WriteButton";
import { useSubmit } from "../jobs/submissions";
import { describeFold, withoutId } from "./format";
import { ProteinView } from "./ProteinView";
import { useProtein, useSimilarProteins, useStoredFeatures } from "./queries";

export function ProteinPage() {
  const { id = "" } = useParams();
  const { data: protein, error } = useProtein(id);
  const stored = useStoredFeatures(id);
  const similar = useSimilarProteins(id);
  const submit = useSubmit();
  if (protein?.id !== id || !stored.data) return <Placeholder error={error ?? stored.error} what={id} />;
  const name = withoutId(id, protein.name);
  return (
    <>
      <title>{`${id} · foldlens`}</title>
      <h1>
        {id} {name}
      </h1>
      <p className="facts">
        <span>{describeFold(protein, protein.model)}</span>
        <WriteButton
          disabled={submit.isPending}
          onClick={() => submit.mutate({ input: `>${id} ${name}\n${protein.sequence}`, force_protein: true })}
        >
          Call its sites and rank every feature
        </WriteButton>
        <Alert error={submit.error} />
      </p>
      <ProteinView
        protein={protein}
        subject={{ body: { protein: id, force_protein: false } }}
        features={stored.data.items}
        similar={similar.data?.items}
      />
    </>
  );
}
