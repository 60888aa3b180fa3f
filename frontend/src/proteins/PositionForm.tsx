import { useState, type FormEvent } from "react";

import { useView } from "../browser/view";
import { Alert } from "../components/Alert";
import { isRenumbered, typedPosition, type Numbering } from "./rulers";

/** Chooses a residue or a pair without a pointer. */
export function PositionForm({ length, numbering }: { length: number; numbering?: Numbering }) {
  const view = useView();
  const [error, setError] = useState<string>();
  function choose(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const authors = form.has("authors") ? numbering : undefined;
    const typed = form.getAll("at").map(String).filter(Boolean);
    const positions = typed.map((text) => typedPosition(text, length, authors));
    const unknown = typed.find((_, at) => positions[at] === undefined);
    if (unknown === undefined) {
      setError(undefined);
      view.set({ at: positions.join() });
    } else {
      setError(
        authors
          ? `No residue has the author's number ${unknown}.`
          : `${unknown} is not a position from 1 to ${length}.`,
      );
    }
  }
  return (
    <form className="position-form" onSubmit={choose}>
      <label>
        Position <input type="text" name="at" required autoComplete="off" />
      </label>
      <label>
        paired with <input type="text" name="at" autoComplete="off" />
      </label>
      {isRenumbered(numbering) && (
        <label>
          <input type="checkbox" name="authors" /> by author's number
        </label>
      )}
      <button>Show</button>
      <Alert error={error} />
    </form>
  );
}
