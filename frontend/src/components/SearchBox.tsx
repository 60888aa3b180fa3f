import { useState } from "react";
import { useLocation, useNavigationType } from "react-router";

import { useView } from "../browser/view";
import { isSearchable, LONGEST_SEARCH } from "../proteins/names";

interface Props {
  label: string;
  placeholder: string;
  /** Takes a sequence, or text that is too long to search for. It never enters the URL, where it could be logged. */
  onLong?: (text: string) => void;
}

export function SearchBox({ label, placeholder, onLong }: Props) {
  const view = useView();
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
      maxLength={onLong ? undefined : LONGEST_SEARCH}
      spellCheck={false}
      value={text}
      onPaste={(event) => {
        // A one-line box would join a FASTA header to its sequence.
        const pasted = event.clipboardData.getData("text");
        if (!onLong || !/\n./.test(pasted)) return;
        event.preventDefault();
        onLong(pasted);
      }}
      onChange={({ target: { value } }) => {
        if (onLong && !isSearchable(value)) return onLong(value);
        setText(value);
        view.set({ q: value, offset: undefined }, true);
      }}
    />
  );
}
