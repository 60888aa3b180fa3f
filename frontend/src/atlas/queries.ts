import { useQuery } from "@tanstack/react-query";

import { client, unwrap, type Schemas } from "../api/client";
import { useView } from "../browser/view";

export function useAtlases() {
  const { atlas } = useView();
  const query = useQuery({ queryKey: ["atlases"], queryFn: () => unwrap(client.GET("/api/atlases")) });
  const all = query.data?.items ?? [];
  return { all, current: all.find(({ name, key }) => !atlas || atlas === name || atlas === key) };
}

export function useOpening() {
  const params = { query: { atlas: useView().atlas } };
  return useQuery({ queryKey: ["opening", params], queryFn: () => unwrap(client.GET("/api/opening", { params })) });
}

export function useGallery() {
  const params = { query: { atlas: useView().atlas } };
  return useQuery({
    queryKey: ["gallery", params],
    // The client's own type for a reply widens a pair of positions to a list of any length.
    queryFn: async () => (await unwrap(client.GET("/api/gallery", { params }))) as Schemas["GalleryReply"],
  });
}
