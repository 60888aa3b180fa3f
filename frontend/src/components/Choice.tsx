import { useView } from "../browser/view";

interface Props {
  name: string;
  label: string;
  value: string;
  options: string[];
  clears?: string[];
}

/** One of a few options, which lives in the URL under its name. */
export function Choice({ name, label, value, options, clears = [] }: Props) {
  const view = useView();
  const cleared = Object.fromEntries(clears.map((other) => [other, undefined]));
  return (
    <label>
      {label}{" "}
      <select value={value} onChange={({ target }) => view.set({ ...cleared, [name]: target.value })}>
        {options.map((option) => (
          <option key={option}>{option}</option>
        ))}
      </select>
    </label>
  );
}
