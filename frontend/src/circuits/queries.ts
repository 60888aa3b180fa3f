import { keepPreviousData, useInfiniteQuery, useQuery, useQueryClient } from "@tanstack/react-query";

import { client, LONGEST_PAGE, unwrap, type Route, type Schemas } from "../api/client";
import { useWrite } from "../api/writes";
import { useView } from "../browser/view";
import type { Direction } from "./NodeActions";

const EDGES_AT_FIRST = 5;
const EDGES_AT_ONCE = 100;

export function useFlow(filters: { route?: Route; verdict?: Schemas["Edge"]["verdict"]; min_weight?: number }) {
  const query = { ...filters, atlas: useView().atlas };
  return useQuery({
    queryKey: ["flow", query],
    queryFn: () => unwrap(client.GET("/api/flow", { params: { query } })),
    placeholderData: keepPreviousData,
  });
}

export interface LinkQuestion {
  source: string;
  target: string;
  verdict?: Schemas["Edge"]["verdict"];
  min_weight?: number;
}

export function useLinkEdges(link: LinkQuestion) {
  const query = { ...link, atlas: useView().atlas };
  return useInfiniteQuery({
    queryKey: ["link", query],
    queryFn({ pageParam: offset }) {
      const limit = offset ? EDGES_AT_ONCE : EDGES_AT_FIRST;
      return unwrap(client.GET("/api/edges", { params: { query: { ...query, offset, limit } } }));
    },
    initialPageParam: 0,
    getNextPageParam: ({ items, total }, _pages, offset) =>
      offset + items.length < total ? offset + items.length : null,
  });
}

export function useConcept(node: string) {
  const params = { query: { node, atlas: useView().atlas } };
  return useQuery({
    queryKey: ["concept", params],
    queryFn: () => unwrap(client.GET("/api/flow/concept", { params })),
  });
}

export function useEdge(source: string, target: string) {
  const params = { path: { source, target }, query: { atlas: useView().atlas } };
  return useQuery({
    queryKey: ["edge", params],
    queryFn: () => unwrap(client.GET("/api/edges/{source}/{target}", { params })),
    staleTime: 0,
  });
}

export function useGraph(nodes: string[]) {
  const params = { query: { nodes: nodes.join(), atlas: useView().atlas } };
  return useQuery({
    queryKey: ["graph", params],
    queryFn: () => unwrap(client.GET("/api/graph", { params })),
    enabled: nodes.length > 0,
    placeholderData: keepPreviousData,
  });
}

function edgesQuery(feature: string, direction: Direction, atlas?: string) {
  const params = { path: { feature }, query: { direction, limit: LONGEST_PAGE, atlas } };
  return {
    queryKey: ["edges", params],
    queryFn: () => unwrap(client.GET("/api/features/{feature}/edges", { params })),
  };
}

export function useEdges(feature: string, direction: Direction) {
  return useQuery(edgesQuery(feature, direction, useView().atlas));
}

/** Gives the far ends of some features' edges, largest share first. */
export function useNeighbours() {
  const { atlas } = useView();
  const queries = useQueryClient();
  return async (features: string[], direction: Direction) => {
    const pages = await Promise.all(features.map((one) => queries.fetchQuery(edgesQuery(one, direction, atlas))));
    const edges = pages.flatMap(({ items }) => items).toSorted((a, b) => b.share - a.share);
    return edges.map((edge) => (direction === "in" ? edge.source : edge.target));
  };
}

export function useViews(submission?: string) {
  const params = { query: { limit: 200, submission, atlas: useView().atlas } };
  return useQuery({
    queryKey: ["views", params],
    queryFn: () => unwrap(client.GET("/api/views", { params })),
    staleTime: 0,
  });
}

export function useSaveView() {
  const params = { query: { atlas: useView().atlas } };
  const queries = useQueryClient();
  return useWrite({
    mutationFn: (body: Schemas["NewView"]) => unwrap(client.POST("/api/views", { params, body })),
    onSuccess: () => queries.invalidateQueries({ queryKey: ["views"] }),
  });
}

export function useRemoveView() {
  const query = { atlas: useView().atlas };
  const queries = useQueryClient();
  return useWrite({
    mutationFn: (view: string) => unwrap(client.DELETE("/api/views/{view}", { params: { path: { view }, query } })),
    onSuccess: () => queries.invalidateQueries({ queryKey: ["views"] }),
  });
}
