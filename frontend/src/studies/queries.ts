import { useQuery } from "@tanstack/react-query";

import { client, unwrap } from "../api/client";
import { useView } from "../browser/view";

export function useStudies() {
  const params = { query: { atlas: useView().atlas } };
  return useQuery({ queryKey: ["studies", params], queryFn: () => unwrap(client.GET("/api/studies", { params })) });
}
