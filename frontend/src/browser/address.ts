/** A view's state as a URL's query. A name with no value is left out, so that one view has one address. */
export type Changes = Record<string, string | undefined>;

export function changedQuery(search: string, changes: Changes) {
  const query = new URLSearchParams(search);
  for (const [name, value] of Object.entries(changes)) {
    if (value) query.set(name, value);
    else query.delete(name);
  }
  return query;
}

export function addressOf(path: string, values: Changes) {
  const search = String(changedQuery("", values));
  return search ? `${path}?${search}` : path;
}
