import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { BrowserRouter, Route, Routes } from "react-router";

// First, so that a folder's own rules override the shared ones.
import "./style.css";

import { ApiError } from "./api/client";
import { atlasRoutes } from "./atlas/routes";
import { circuitRoutes } from "./circuits/routes";
import { Frame } from "./components/Frame";
import { featureRoutes } from "./features/routes";
import { jobRoutes } from "./jobs/routes";
import { proteinRoutes } from "./proteins/routes";
import { studyRoutes } from "./studies/routes";

const queries = new QueryClient({
  defaultOptions: {
    // An atlas never changes, and a server on this machine answers even when the browser says that it is offline.
    queries: {
      staleTime: Infinity,
      networkMode: "always",
      retry: (tries, error) => tries < 2 && !(error instanceof ApiError),
    },
    mutations: { networkMode: "always" },
  },
});

createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <BrowserRouter>
      <Routes>
        <Route element={<Frame />}>
          {atlasRoutes}
          {featureRoutes}
          {proteinRoutes}
          {circuitRoutes}
          {studyRoutes}
          {jobRoutes}
          <Route path="*" element={<p className="state">There is no such page. The links above lead to the rest.</p>} />
        </Route>
      </Routes>
    </BrowserRouter>
  </QueryClientProvider>,
);
