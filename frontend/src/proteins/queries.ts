import { keepPreviousData, queryOptions, useQuery } from "@tanstack/react-query";

import { client, PAGE_SIZE, unwrap } from "../api/client";
import { useView } from "../browser/view";
import { couldBeName } from "./names";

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
  const params = { query: { q: text, limit: NAMED_PROTEINS, atlas } };
  return queryOptions({
    queryKey: ["named", params],
    queryFn: async () => (couldBeName(text) ? (await unwrap(client.GET("/api/proteins", { params }))).items : []),
  });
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
