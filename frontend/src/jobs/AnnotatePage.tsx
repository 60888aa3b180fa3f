import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";

import { useAtlases } from "../atlas/queries";
import { base64 } from "../browser/files";
import { draft, type Draft } from "../browser/storage";
import { Alert } from "../components/Alert";
import { WriteButton } from "../components/WriteButton";
import { NamedProteins } from "../proteins/NamedProteins";
import { ForceProtein } from "./ForceProtein";
import { useSubmitUnlessNamed } from "./submissions";

const UBIQUITIN = `>Ubiquitin (human)
MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG`;

export function AnnotatePage() {
  const { file, chain, input, forced } = draft.useValue();
  const picker = useRef<HTMLInputElement>(null);
  const reading = useMutation({ mutationFn: base64 });
  const submit = useSubmitUnlessNamed();
  const model = useAtlases().current?.manifest.provenance.model;
  const busy = reading.isPending || submit.isPending;
  const change = (changes: Partial<Draft>) => draft.set({ ...draft.get(), ...changes });
  function type(text: string) {
    change({ input: text, file: undefined });
    reading.reset();
    submit.reset();
  }
  function choose(chosen?: File) {
    if (!chosen) return;
    // What was there goes at once, so that it cannot be sent in place of a file that turns out to be unreadable.
    type("");
    reading.mutate(chosen, { onSuccess: (contents) => change({ file: { name: chosen.name, contents } }) });
  }
  function send({ asPeptide }: { asPeptide: boolean }) {
    const given = file ? { input: file.contents, file_name: file.name, encoding: "base64" as const } : { input };
    submit.mutate({
      ...given,
      asName: !file && !asPeptide,
      chain: chain.trim() || null,
      force_protein: forced || asPeptide,
    });
  }
  return (
    <form
      className="narrow"
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => {
        if (event.dataTransfer.files.length) event.preventDefault();
        choose(event.dataTransfer.files[0]);
      }}
      onSubmit={(event) => {
        event.preventDefault();
        send({ asPeptide: false });
      }}
    >
      <title>Annotate · foldlens</title>
      <h1>Annotate a protein</h1>
      <p className="muted">
        Paste a sequence, FASTA records or an identifier from UniProt, AlphaFold DB or the PDB, or drop a file of
        sequences or a structure.{" "}
        {model &&
          `Each is folded by ${(model.folded_by ?? model).name} on this server, up to ${model.max_length} residues, its sites are called and its features are ranked.`}
      </p>
      <textarea
        aria-label="Sequence"
        rows={10}
        required={!file}
        placeholder={file && `${file.name} will be read. Type here to use text instead.`}
        spellCheck={false}
        value={file ? "" : input}
        onChange={({ target }) => type(target.value)}
      />
      <Alert error={reading.error ?? submit.error} />
      <div className="controls">
        <WriteButton className="primary" disabled={busy}>
          Fold and annotate
        </WriteButton>
        <button type="button" onClick={() => type(UBIQUITIN)}>
          Try ubiquitin
        </button>
        <button type="button" onClick={() => picker.current?.click()}>
          Choose a file…
        </button>
        <input
          ref={picker}
          type="file"
          hidden
          aria-label="File"
          onChange={({ target }) => {
            choose(target.files?.[0]);
            // A browser reports no change when the same file is chosen again, even if it has been edited since.
            target.value = "";
          }}
        />
        <label className="muted" title="A structure's chain, by author id. By default, its first protein chain.">
          Chain <input type="text" size={3} value={chain} onChange={({ target }) => change({ chain: target.value })} />
        </label>
        <ForceProtein checked={forced} onChange={(checked) => change({ forced: checked })} />
      </div>
      {submit.data && submit.data.length > 0 && (
        <NamedProteins text={input.trim()} proteins={submit.data}>
          <WriteButton type="button" onClick={() => send({ asPeptide: true })}>
            Fold “{input.trim()}” as a peptide instead
          </WriteButton>
        </NamedProteins>
      )}
    </form>
  );
}
