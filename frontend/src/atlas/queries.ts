import { keepPreviousData, useQuery } from "@tanstack/react-query";

import { client, unwrap } from "../api/client";
import { useView } from "../browser/view";

export function useAtlases() {
  const { atlas } = useView();
  const query = useQuery({ queryKey: ["atlases"], queryFn: () => unwrap(client.GET("/api/atlases")) });
  const all = query.data?.items ?? [];
  return { all, current: all.find(({ name, key }) => !atlas || atlas === name || atlas === key) };
}

export function useHighlights() {
  const params = { query: { atlas: useView().atlas } };
  return useQuery({
    queryKey: ["highlights", params],
    queryFn: () => unwrap(client.GET("/api/highlights", { params })),
  });
}

export function useSearch(q: string) {
  const params = { query: { q, atlas: useView().atlas } };
  return useQuery({
    queryKey: ["search", params],
    queryFn: () => unwrap(client.GET("/api/search", { params })),
    placeholderData: keepPreviousData,
  });
}
