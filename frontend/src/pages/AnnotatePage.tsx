import { useState } from "react";
import { useNavigate } from "react-router";

import { useAtlases, useSubmit } from "../api/hooks";
import { useView } from "../view";

const UBIQUITIN = `>Ubiquitin (human)
MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG`;

export function AnnotatePage() {
  const [input, setInput] = useState("");
  const [forced, setForced] = useState(false);
  const { to } = useView();
  const navigate = useNavigate();
  const submit = useSubmit();
  const model = useAtlases().current?.manifest.provenance.model;
  return (
    <form
      className="narrow"
      onSubmit={(event) => {
        event.preventDefault();
        submit.mutate({ input, force_protein: forced }, { onSuccess: ({ id }) => navigate(to(`/submissions/${id}`)) });
      }}
    >
      <title>Annotate · foldlens</title>
      <h1>Annotate a sequence</h1>
      <p className="muted">
        Paste a sequence or FASTA records.{" "}
        {model && `Each is folded by ${model.name} on this server, up to ${model.max_length} residues, and its features are ranked.`}
      </p>
      <textarea
        aria-label="Sequence"
        rows={10}
        required
        spellCheck={false}
        value={input}
        onChange={({ target }) => setInput(target.value)}
      />
      {submit.error && <p className="error" role="alert">{submit.error.message}</p>}
      <div className="controls">
        <button className="primary" disabled={submit.isPending}>Fold and annotate</button>
        <button type="button" onClick={() => setInput(UBIQUITIN)}>Try ubiquitin</button>
        <label className="muted" title="Thirty or more letters, all from ACGTUN, are otherwise refused as nucleotides.">
          <input type="checkbox" checked={forced} onChange={({ target }) => setForced(target.checked)} /> force-protein
        </label>
      </div>
    </form>
  );
}
