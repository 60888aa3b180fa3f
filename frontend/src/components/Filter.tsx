import { useView } from "../view";
import { Term } from "./Term";

/** A choice that lives in the URL, under its name. */
export function Filter({ name, options }: { name: "Track" | "Block" | "Category" | "Concept" | "Route" | "Verdict"; options: (string | undefined)[] }) {
  const view = useView();
  const key = name.toLowerCase();
  return (
    <label>
      <Term name={name} />{" "}
      <select value={view.get(key) ?? ""} onChange={({ target }) => view.set({ [key]: target.value, offset: undefined })}>
        <option value="">all</option>
        {[...new Set([...options, view.get(key)])].filter(Boolean).map((option) => (
          <option key={option}>{option}</option>
        ))}
      </select>
    </label>
  );
}
