import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";

import { client, LONGEST_PAGE, unwrap, type Route, type Schemas } from "../api/client";
import { useWrite } from "../api/writes";
import { useView } from "../browser/view";
import { heaviestInTurn } from "./weights";

export function useFlow(filters: { route?: Route; verdict?: Schemas["Edge"]["verdict"]; min_weight?: number }) {
  const query = { ...filters, atlas: useView().atlas };
  return useQuery({
    queryKey: ["flow", query],
    queryFn: () => unwrap(client.GET("/api/flow", { params: { query } })),
    placeholderData: keepPreviousData,
  });
}

export function useLinkEdges(link: {
  source: string;
  target: string;
  verdict?: Schemas["Edge"]["verdict"];
  min_weight?: number;
}) {
  const query = { ...link, limit: 5, atlas: useView().atlas };
  return useQuery({
    queryKey: ["link", query],
    queryFn: () => unwrap(client.GET("/api/edges", { params: { query } })),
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

interface Expansion {
  features: string[];
  direction: "in" | "out";
  known: string[];
  most: number;
}

/** The far ends of some features' heaviest edges, apart from those that are already known. */
export function useNeighbours() {
  const { atlas } = useView();
  return useMutation({
    async mutationFn({ features, direction, known, most }: Expansion) {
      const pages = await Promise.all(
        features.map((feature) =>
          unwrap(
            client.GET("/api/features/{feature}/edges", {
              params: { path: { feature }, query: { direction, limit: LONGEST_PAGE, atlas } },
            }),
          ),
        ),
      );
      const edges = heaviestInTurn(pages.flatMap(({ items }) => items));
      const ends = new Set(edges.map((edge) => edge[direction === "in" ? "source" : "target"]));
      return [...ends].filter((id) => !known.includes(id)).slice(0, most);
    },
  });
}

export function useViews() {
  const params = { query: { limit: 200, atlas: useView().atlas } };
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

/** All of them, since the server ranks by size alone, and the heaviest into each tap are wanted. */
export function useEdges(feature: string, direction: "in" | "out") {
  const params = { path: { feature }, query: { direction, limit: LONGEST_PAGE, atlas: useView().atlas } };
  return useQuery({
    queryKey: ["edges", params],
    queryFn: () => unwrap(client.GET("/api/features/{feature}/edges", { params })),
  });
}
