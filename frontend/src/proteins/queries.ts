import { keepPreviousData, queryOptions, useQuery } from "@tanstack/react-query";

import { client, LONGEST_PAGE, PAGE_SIZE, unwrap } from "../api/client";
import { useView } from "../browser/view";
import { couldBeName, isNamedBy } from "./names";

const NAMED_PROTEINS = 8;

export function useProtein(protein?: string) {
  const params = { path: { protein: protein ?? "" }, query: { atlas: useView().atlas } };
  return useQuery({
    queryKey: ["protein", params],
    queryFn: () => unwrap(client.GET("/api/proteins/{protein}", { params })),
    enabled: protein !== undefined,
    placeholderData: keepPreviousData,
  });
}

export function useProteins(q: string, offset: number) {
  const params = { query: { q, offset, limit: PAGE_SIZE, atlas: useView().atlas } };
  return useQuery({
    queryKey: ["proteins", params],
    queryFn: () => unwrap(client.GET("/api/proteins", { params })),
    placeholderData: keepPreviousData,
  });
}

/** The atlas's proteins that the text names. Text that cannot be a name is not sent, and names none. */
export function namedProteinsQuery(text: string, atlas?: string) {
  const params = { query: { q: text, limit: LONGEST_PAGE, atlas } };
  return queryOptions({
    queryKey: ["named", params],
    async queryFn() {
      if (!couldBeName(text)) return [];
      const { items } = await unwrap(client.GET("/api/proteins", { params }));
      return items.filter((protein) => isNamedBy(text, protein)).slice(0, NAMED_PROTEINS);
    },
  });
}

export function useNamedProteins(text: string) {
  return useQuery(namedProteinsQuery(text, useView().atlas));
}

export function useStoredFeatures(protein: string) {
  const params = { path: { protein }, query: { atlas: useView().atlas } };
  return useQuery({
    queryKey: ["stored", params],
    queryFn: () => unwrap(client.GET("/api/proteins/{protein}/features", { params })),
  });
}

export function useStoredFindings(protein: string) {
  const params = { path: { protein }, query: { atlas: useView().atlas } };
  return useQuery({
    queryKey: ["findings", params],
    queryFn: () => unwrap(client.GET("/api/proteins/{protein}/findings", { params })),
  });
}

export function useSimilarProteins(protein: string) {
  const params = { path: { protein }, query: { atlas: useView().atlas } };
  return useQuery({
    queryKey: ["similar", params],
    queryFn: () => unwrap(client.GET("/api/proteins/{protein}/similar", { params })),
  });
}
