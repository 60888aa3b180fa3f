import { useState } from "react";
import { useLocation, useNavigate, useNavigationType } from "react-router";

import { draft } from "../browser/storage";
import { useView } from "../browser/view";
import { isSearchable } from "../proteins/names";

interface Props {
  label: string;
  placeholder: string;
  autoFocus?: boolean;
}

/** Opens the annotation form with this text in it, or else with what it held. */
export function useAnnotationForm() {
  const navigate = useNavigate();
  const { to } = useView();
  return (input: string) => {
    if (input) draft.set({ ...draft.get(), input, file: undefined });
    void navigate(to("/annotate"));
  };
}

/**
 * What is typed is the `q` of the address, from which the page draws its results.
 * A sequence goes to the annotation form instead, since an address could be logged.
 */
export function SearchBox({ label, placeholder, autoFocus }: Props) {
  const view = useView();
  const annotate = useAnnotationForm();
  // The URL follows typing a moment late, so the box keeps its own text, and rereads the URL on any other navigation.
  const [text, setText] = useState(view.get("q") ?? "");
  const { key } = useLocation();
  const navigation = useNavigationType();
  const [seen, setSeen] = useState(key);
  if (key !== seen) {
    setSeen(key);
    if (navigation !== "REPLACE") setText(view.get("q") ?? "");
  }
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={placeholder}
      autoFocus={autoFocus}
      autoComplete="off"
      spellCheck={false}
      value={text}
      onPaste={(event) => {
        // A one-line box would join a FASTA header to its sequence.
        const pasted = event.clipboardData.getData("text");
        if (!/\n./.test(pasted)) return;
        event.preventDefault();
        annotate(pasted);
      }}
      onChange={({ target: { value } }) => {
        if (!isSearchable(value)) return annotate(value);
        setText(value);
        view.set({ q: value, offset: undefined }, true);
      }}
    />
  );
}
