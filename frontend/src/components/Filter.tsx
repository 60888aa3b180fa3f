import { useView } from "../browser/view";
import { Term, type TermName } from "./Term";

interface Props {
  name: TermName;
  /** Values, or each value with the words that show it. */
  options: (string | undefined)[] | Record<string, string>;
  /** What is shown when none is chosen. */
  none?: string;
}

/** A choice that lives in the URL, under its name. */
export function Filter({ name, options, none = "all" }: Props) {
  const view = useView();
  const key = name.toLowerCase();
  const words = new Map(Array.isArray(options) ? options.map((option) => [option, option]) : Object.entries(options));
  return (
    <label>
      <Term name={name} />{" "}
      <select
        value={view.get(key) ?? ""}
        onChange={({ target }) => view.set({ [key]: target.value, offset: undefined })}
      >
        <option value="">{none}</option>
        {[...new Set([...words.keys(), view.get(key)])].filter(Boolean).map((option) => (
          <option key={option} value={option}>
            {words.get(option) ?? option}
          </option>
        ))}
      </select>
    </label>
  );
}
