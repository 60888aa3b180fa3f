import { withoutId } from "../proteins/format";

export const proteinName = ({ id, name }: { id: string; name: string }) => withoutId(id, name) || id;

/** A feature with no label can only go by its id. */
export const featureName = ({ id, label }: { id: string; label: string }) =>
  label === "unexplained" ? `${id} (no label)` : label;
