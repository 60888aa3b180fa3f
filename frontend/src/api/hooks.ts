import { keepPreviousData, queryOptions, useQuery, useQueryClient } from "@tanstack/react-query";

import { useView } from "../view";
import { client, LONGEST_PAGE, unwrap, type Schemas } from "./client";
import type { paths } from "./schema";
import { couldBeName, isNamedBy } from "../protein/names";
import { useWrite } from "./writes";

export const PAGE_SIZE = 50;

const NAMED_PROTEINS = 8;

type Listing = NonNullable<paths["/api/features"]["get"]["parameters"]["query"]>;
export type Facets = NonNullable<paths["/api/map"]["get"]["parameters"]["query"]>;
export type Sort = NonNullable<Listing["sort"]>;

export function useAtlases() {
  const { atlas } = useView();
  const query = useQuery({ queryKey: ["atlases"], queryFn: () => unwrap(client.GET("/api/atlases")) });
  const all = query.data?.items ?? [];
  return { all, current: all.find(({ name, key }) => !atlas || atlas === name || atlas === key) };
}

export function useFeatures(listing: Listing) {
  const query = { limit: PAGE_SIZE, ...listing, atlas: useView().atlas };
  return useQuery({
    queryKey: ["features", query],
    queryFn: () => unwrap(client.GET("/api/features", { params: { query } })),
    placeholderData: keepPreviousData,
  });
}

export function useFeature(feature: string) {
  const params = { path: { feature }, query: { atlas: useView().atlas } };
  return useQuery({
    queryKey: ["feature", params],
    queryFn: () => unwrap(client.GET("/api/features/{feature}", { params })),
    placeholderData: keepPreviousData,
  });
}

/** All of them, since the server ranks by size alone, and the heaviest into each tap are wanted. */
export function useEdges(feature: string, direction: "in" | "out") {
  const params = { path: { feature }, query: { direction, limit: LONGEST_PAGE, atlas: useView().atlas } };
  return useQuery({
    queryKey: ["edges", params],
    queryFn: () => unwrap(client.GET("/api/features/{feature}/edges", { params })),
  });
}

export function useConcepts() {
  const params = { query: { atlas: useView().atlas } };
  return useQuery({ queryKey: ["concepts", params], queryFn: () => unwrap(client.GET("/api/concepts", { params })) });
}

export function useEdits(feature: string) {
  const params = { path: { feature }, query: { atlas: useView().atlas } };
  return useQuery({
    queryKey: ["edits", params],
    queryFn: () => unwrap(client.GET("/api/features/{feature}/edits", { params })),
  });
}

export function useAddEdit(feature: string) {
  const params = { path: { feature }, query: { atlas: useView().atlas } };
  const queries = useQueryClient();
  return useWrite({
    mutationFn: (body: Schemas["NewEdit"]) => unwrap(client.POST("/api/features/{feature}/edits", { params, body })),
    onSuccess: () => queries.invalidateQueries({ predicate: ({ queryKey }) => !["protein", "inspection", "job"].includes(String(queryKey[0])) }),
  });
}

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
  return useQuery({ queryKey: ["proteins", params], queryFn: () => unwrap(client.GET("/api/proteins", { params })), placeholderData: keepPreviousData });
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
  return useQuery({ queryKey: ["stored", params], queryFn: () => unwrap(client.GET("/api/proteins/{protein}/features", { params })) });
}

export function useSimilarProteins(protein: string) {
  const params = { path: { protein }, query: { atlas: useView().atlas } };
  return useQuery({ queryKey: ["similar", params], queryFn: () => unwrap(client.GET("/api/proteins/{protein}/similar", { params })) });
}

export function useHighlights() {
  const params = { query: { atlas: useView().atlas } };
  return useQuery({ queryKey: ["highlights", params], queryFn: () => unwrap(client.GET("/api/highlights", { params })) });
}

export function useStudies() {
  const params = { query: { atlas: useView().atlas } };
  return useQuery({ queryKey: ["studies", params], queryFn: () => unwrap(client.GET("/api/studies", { params })) });
}

export function useSearch(q: string) {
  const params = { query: { q, atlas: useView().atlas } };
  return useQuery({ queryKey: ["search", params], queryFn: () => unwrap(client.GET("/api/search", { params })), placeholderData: keepPreviousData });
}

export function useFeatureMap(facets: Facets) {
  const params = { query: { ...facets, atlas: useView().atlas } };
  return useQuery({ queryKey: ["map", params], queryFn: () => unwrap(client.GET("/api/map", { params })), placeholderData: keepPreviousData, structuralSharing: false });
}
