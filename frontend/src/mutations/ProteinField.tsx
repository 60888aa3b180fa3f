import { keepPreviousData, queryOptions, useQuery } from "@tanstack/react-query";

import { client, unwrap } from "../api/client";
import { useView } from "../browser/view";
import { withoutId } from "../proteins/format";
import { isSearchable } from "../proteins/names";

const SUGGESTED = 5;

/** The atlas's best matches. A sequence or a file's contents is not sent, and has none. */
export function matchesQuery(text: string, atlas?: string) {
  const q = /^[^>\n]+$/.test(text) && isSearchable(text) ? text : "";
  const params = { query: { q, limit: SUGGESTED, atlas } };
  return queryOptions({
    queryKey: ["matches", params],
    queryFn: async () => (q ? (await unwrap(client.GET("/api/proteins", { params }))).items : []),
  });
}

interface Props {
  label: string;
  value: string;
  required: boolean;
  /** A submission's proteins, which are offered first. */
  own: { id: string; name: string }[];
  onChange: (text: string) => void;
}

/** Takes a sequence or an identifier, and offers the proteins whose names match what has been typed. */
export function ProteinField({ label, value, required, own, onChange }: Props) {
  const text = value.trim();
  const { data: matches = [] } = useQuery({
    ...matchesQuery(text, useView().atlas),
    placeholderData: keepPreviousData,
  });
  const offered = [...own.filter(({ id }) => id.toLowerCase().includes(text.toLowerCase())), ...matches];
  const chosen = offered.find(({ id }) => id === text);
  return (
    <div className="protein-field">
      <label>
        <b>{label}</b>
        <textarea
          rows={3}
          required={required}
          spellCheck={false}
          placeholder="A name, an accession or a sequence"
          value={value}
          onChange={({ target }) => onChange(target.value)}
        />
      </label>
      {chosen ? (
        <p className="muted">{withoutId(chosen.id, chosen.name)}</p>
      ) : (
        <ul aria-label={`Matches for the ${label.toLowerCase()}`}>
          {offered.slice(0, SUGGESTED).map(({ id, name }, at) => (
            <li key={`${at} ${id}`}>
              <button type="button" title={name} onClick={() => onChange(id)}>
                <span className="id">{id}</span> {withoutId(id, name)}
              </button>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
