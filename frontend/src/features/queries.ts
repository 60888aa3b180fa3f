import { keepPreviousData, useQuery, useQueryClient } from "@tanstack/react-query";

import { client, PAGE_SIZE, unwrap, type Schemas } from "../api/client";
import type { paths } from "../api/schema";
import { useWrite } from "../api/writes";
import { useView } from "../browser/view";

type Listing = NonNullable<paths["/api/features"]["get"]["parameters"]["query"]>;
export type Facets = NonNullable<paths["/api/map"]["get"]["parameters"]["query"]>;
export type Sort = NonNullable<Listing["sort"]>;

const BEST_MATCHES = 12;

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

export function useTraces(feature: string) {
  const params = { path: { feature }, query: { atlas: useView().atlas } };
  return useQuery({
    queryKey: ["traces", params],
    queryFn: () => unwrap(client.GET("/api/features/{feature}/traces", { params })),
  });
}

/** The best few proteins and features. */
export function useMatches(q: string) {
  const params = { query: { q, limit: BEST_MATCHES, atlas: useView().atlas } };
  return useQuery({
    queryKey: ["search", params],
    queryFn: () => unwrap(client.GET("/api/search", { params })),
    placeholderData: keepPreviousData,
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
    onSuccess: () =>
      queries.invalidateQueries({
        predicate: ({ queryKey }) => !["protein", "inspection", "job"].includes(String(queryKey[0])),
      }),
  });
}

export function useFeatureMap(facets: Facets) {
  const params = { query: { ...facets, atlas: useView().atlas } };
  return useQuery({
    queryKey: ["map", params],
    queryFn: () => unwrap(client.GET("/api/map", { params })),
    placeholderData: keepPreviousData,
    structuralSharing: false,
  });
}
