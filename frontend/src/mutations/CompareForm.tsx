import { useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { useNavigate } from "react-router";

import { useWrite } from "../api/writes";
import { useAtlases } from "../atlas/queries";
import { useView } from "../browser/view";
import { Alert } from "../components/Alert";
import { WriteButton } from "../components/WriteButton";
import { ExperimentList } from "../jobs/ExperimentLinks";
import { useAtlasExperiments, useStart } from "../jobs/experiments";
import { ForceProtein } from "../jobs/ForceProtein";
import { namedProteinsQuery } from "../proteins/queries";
import type { VariantReading } from "./authorNumbers";
import { useSubmission } from "./comparisons";
import { matchesQuery, ProteinField } from "./ProteinField";
import { VariantChoice } from "./VariantChoice";

const shortened = (text: string) => text.replace(/^>/, "").split("\n")[0]?.slice(0, 20) ?? "";

interface Props {
  /** Why what the address asks for was not started. */
  refusal?: Error | null;
  /** Is called in place of going to the address, if the form asks for just that again. */
  onSame?: () => void;
}

export function CompareForm({ refusal, onSame }: Props) {
  const view = useView();
  const navigate = useNavigate();
  const queries = useQueryClient();
  const submission = useSubmission();
  const model = useAtlases().current?.manifest.provenance.model;
  const earlier = useAtlasExperiments().filter(({ kind }) => kind === "comparisons");
  const [typed, setTyped] = useState({
    a: view.get("a") ?? "",
    b: view.get("b") ?? "",
    variant: view.get("variant") ?? "",
    forced: false,
  });
  const [undecided, setUndecided] = useState<VariantReading[]>([]);
  const start = useStart("comparisons");

  /** The id of the submission's or the atlas's protein that the text is, if it is one. */
  async function idOf(text: string) {
    if (submission.find(text)) return text;
    const matches = await queries.fetchQuery(matchesQuery(text, view.atlas));
    const found = matches.find(({ id }) => id.toLowerCase() === text.toLowerCase());
    if (!found && !typed.forced && (await queries.fetchQuery(namedProteinsQuery(text, view.atlas))).length > 0) {
      throw new Error(
        `“${text}” names proteins of this atlas: choose one, or tick “It is a protein” to fold its letters.`,
      );
    }
    return found?.id;
  }
  const send = useWrite({
    async mutationFn(variant: string) {
      const first = typed.a.trim();
      const second = typed.b.trim();
      const a = await idOf(first);
      const b = variant ? undefined : await idOf(second);
      const parent = [a, b].some((id) => id && submission.find(id)) ? submission.id : undefined;
      if (a && (b || variant)) {
        const named = { submission: parent, a, b, variant: variant || undefined };
        const isSame = Object.entries(named).every(([name, value]) => view.get(name) === value);
        return isSame && onSame ? onSame() : navigate(view.to("/compare", named));
      }
      // A sequence never enters an address, so this comparison is known by its job alone.
      const given = (id: string | undefined, input: string) =>
        id ? submission.named(id) : { input, force_protein: typed.forced };
      const question = {
        title: `Compared with ${b ?? (variant || shortened(second))}, ${new Date().toLocaleString()}`,
        body: { a: given(a, first), b: given(b, variant || second) },
        scope: { protein: a ?? shortened(first), parent },
        page: view.to("/compare", { submission: parent, variant }),
      };
      start.mutate(question, { onSuccess: ({ address }) => void navigate(address) });
    },
  });
  function change(changes: Partial<typeof typed>) {
    setTyped({ ...typed, ...changes });
    setUndecided([]);
    send.reset();
    start.reset();
  }
  const busy = send.isPending || start.isPending;
  return (
    <div className="narrow">
      <title>Compare · foldlens</title>
      <h1>Compare two proteins</h1>
      <p className="lead">
        Fold two proteins, or a protein and its variant, and see which contacts and features differ.{" "}
        {model && `Both are folded by ${(model.folded_by ?? model).name}.`}
      </p>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          const readings = submission.readings(typed.a.trim(), typed.variant);
          if (readings.length === 1) send.mutate(readings[0].variant);
          else setUndecided(readings);
        }}
      >
        <div className="columns">
          <ProteinField
            label="First protein"
            value={typed.a}
            required
            own={submission.proteins}
            onChange={(a) => change({ a })}
          />
          <ProteinField
            label="Second protein"
            value={typed.b}
            required={!typed.variant.trim()}
            own={submission.proteins.filter(({ id }) => id !== typed.a)}
            onChange={(b) => change({ b, variant: "" })}
          />
        </div>
        <div className="controls">
          <label>
            Or, in place of a second protein, a variant of the first{" "}
            <input
              type="text"
              size={12}
              placeholder="G12D"
              value={typed.variant}
              onChange={({ target }) => change({ variant: target.value, b: "" })}
            />
          </label>
        </div>
        <VariantChoice readings={undecided} onChoose={({ variant }) => send.mutate(variant)} />
        <Alert error={send.error ?? start.error ?? refusal} />
        <div className="controls">
          <WriteButton className="primary" disabled={busy}>
            {busy ? "Sending…" : "Fold and compare"}
          </WriteButton>
          <ForceProtein checked={typed.forced} onChange={(forced) => change({ forced })} />
        </div>
      </form>
      {earlier.length > 0 && (
        <section className="wide" aria-label="Your comparisons">
          <h2>Your comparisons</h2>
          <ExperimentList experiments={earlier} />
        </section>
      )}
    </div>
  );
}
