import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";

import { useView } from "../view";
import { client, unwrap, type Category, type Route, type Schemas, type Track } from "./client";

export const PAGE_SIZE = 50;

interface Search {
  q: string;
  track?: Track;
  block?: number;
  category?: Category;
  concept?: string;
  offset: number;
}

export function useAtlases() {
  const { atlas } = useView();
  const query = useQuery({ queryKey: ["atlases"], queryFn: () => unwrap(client.GET("/api/atlases")) });
  const all = query.data?.items ?? [];
  return { all, current: all.find(({ name, key }) => !atlas || atlas === name || atlas === key) };
}

export function useFeatures(search: Search) {
  const query = { ...search, limit: PAGE_SIZE, atlas: useView().atlas };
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

export function useEdges(feature: string, direction: "in" | "out") {
  const params = { path: { feature }, query: { direction, limit: 16, atlas: useView().atlas } };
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
  return useMutation({
    mutationFn: (body: Schemas["NewEdit"]) => unwrap(client.POST("/api/features/{feature}/edits", { params, body })),
    onSuccess: () => queries.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== "protein" }),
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

export function useSubmit() {
  const params = { query: { atlas: useView().atlas } };
  return useMutation({
    mutationFn: (body: Schemas["Upload"]) => unwrap(client.POST("/api/submissions", { params, body })),
  });
}

export function useFlow(filters: { route?: string; verdict?: Schemas["Edge"]["verdict"] }) {
  const query = { ...filters, route: filters.route as Route, atlas: useView().atlas };
  return useQuery({
    queryKey: ["flow", query],
    queryFn: () => unwrap(client.GET("/api/flow", { params: { query } })),
    placeholderData: keepPreviousData,
  });
}

export function useLinkEdges(link: { source: string; target: string; verdict?: Schemas["Edge"]["verdict"] }) {
  const query = { ...link, limit: 5, atlas: useView().atlas };
  return useQuery({ queryKey: ["link", query], queryFn: () => unwrap(client.GET("/api/edges", { params: { query } })) });
}

export function useEdge(source: string, target: string) {
  const params = { path: { source, target }, query: { atlas: useView().atlas } };
  return useQuery({
    queryKey: ["edge", params],
    queryFn: () => unwrap(client.GET("/api/edges/{source}/{target}", { params })),
    staleTime: 0,
  });
}
