import { spotName } from "../proteins/format";
import { changedContacts, fromZero, useChosenDifference, type Compared } from "./comparisons";

const OFFERED = 30;

/** The contact that a form's field names, of those that differ. */
export const contactIn = (form: FormData, comparison: Compared["comparison"]) =>
  changedContacts(comparison).find(({ site }) => site.join("-") === form.get("contact"));

/** Offers the contacts that differ most, and starts on the one that is chosen above. */
export function ContactField({
  comparison,
  label,
  none,
}: Pick<Compared, "comparison"> & { label: string; none: string }) {
  const { contact } = useChosenDifference(comparison);
  const chosen = contact?.site.join("-") ?? "";
  const largest = [comparison.contacts_lost, comparison.contacts_gained].flatMap((list) => list.slice(0, OFFERED));
  return (
    <label>
      {label}{" "}
      <select key={chosen} name="contact" defaultValue={chosen}>
        <option value="">{none}</option>
        {[...new Set([...largest, ...(contact ? [contact] : [])])].map(({ site, before, after }) => (
          <option key={site.join("-")} value={site.join("-")}>
            {spotName(comparison.original.sequence, fromZero(site))} ({after > before ? "gained" : "lost"})
          </option>
        ))}
      </select>
    </label>
  );
}
