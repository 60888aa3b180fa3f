import { useRef, useState, type KeyboardEvent } from "react";
import { Link, useNavigate } from "react-router";

import { client, unwrap } from "../api/client";
import { useWrite } from "../api/writes";
import { base64 } from "../browser/files";
import { BLANK_DRAFT, draft } from "../browser/storage";
import { useView } from "../browser/view";
import { Alert } from "../components/Alert";
import { WriteButton } from "../components/WriteButton";
import { useSubmit } from "../jobs/submissions";
import { kindOfEntry } from "./entry";

/** Words are searched for. A sequence is annotated, and so is an identifier unless the atlas already knows it. */
function useEntry() {
  const { atlas, to } = useView();
  const navigate = useNavigate();
  const submit = useSubmit();
  return useWrite({
    async mutationFn(entry: string) {
      const kind = kindOfEntry(entry);
      const search = to("/search", { q: entry });
      if (kind === "words") return navigate(search);
      if (kind === "identifier") {
        const query = { q: entry, limit: 1, atlas };
        const [found] = (await unwrap(client.GET("/api/proteins", { params: { query } }))).items;
        if (found)
          return navigate(found.id.toLowerCase() === entry.toLowerCase() ? to(`/proteins/${found.id}`) : search);
      }
      await submit.mutateAsync({ input: entry });
    },
  });
}

/** A file opens in the form, where its chain can be chosen. */
function useFileEntry() {
  const { to } = useView();
  const navigate = useNavigate();
  return useWrite({
    async mutationFn(file: File) {
      draft.set({ ...BLANK_DRAFT, file: { name: file.name, contents: await base64(file) } });
      await navigate(to("/annotate"));
    },
  });
}

export function EntryBox() {
  const { to } = useView();
  const [text, setText] = useState("");
  const picker = useRef<HTMLInputElement>(null);
  const enter = useEntry();
  const open = useFileEntry();
  const entry = text.trim();
  const choose = (files: FileList | null) => files?.[0] && open.mutate(files[0]);
  function sendOnEnter(event: KeyboardEvent<HTMLTextAreaElement>) {
    const isFastaHeader = /^>.*$/.test(entry);
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing || isFastaHeader) return;
    event.preventDefault();
    event.currentTarget.form?.requestSubmit();
  }
  return (
    <form
      className="entry-box"
      role="search"
      onSubmit={(event) => {
        event.preventDefault();
        enter.mutate(entry);
      }}
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => {
        if (event.dataTransfer.files.length) event.preventDefault();
        choose(event.dataTransfer.files);
      }}
    >
      <div className="field">
        <textarea
          aria-label="Search, or paste a sequence"
          placeholder="A name, a sequence or an accession"
          rows={1}
          spellCheck={false}
          enterKeyHint="go"
          value={text}
          onKeyDown={sendOnEnter}
          onChange={({ target }) => {
            setText(target.value);
            if (enter.isError) enter.reset();
          }}
        />
        <WriteButton className="primary" disabled={enter.isPending}>
          {enter.isPending ? "Sending…" : kindOfEntry(entry) === "words" ? "Search" : "Annotate"}
        </WriteButton>
      </div>
      <Alert error={enter.error ?? open.error} />
      {enter.error && (
        <Link to={to("/annotate")} onClick={() => draft.set({ ...BLANK_DRAFT, input: text })}>
          Open it in the full form
        </Link>
      )}
      <p className="muted">
        Search for a protein or a feature, or have your own folded and annotated. You can also drop or{" "}
        <button type="button" onClick={() => picker.current?.click()}>
          choose a file
        </button>
        : FASTA, PDB or mmCIF.
      </p>
      <input
        ref={picker}
        type="file"
        hidden
        aria-label="File"
        onChange={({ target }) => {
          choose(target.files);
          target.value = "";
        }}
      />
    </form>
  );
}
