import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { BrowserRouter, Route, Routes } from "react-router";

import { ApiError } from "./api/client";
import { HomePage } from "./atlas/HomePage";
import { CircuitPage } from "./circuits/CircuitPage";
import { EdgePage } from "./circuits/EdgePage";
import { GraphPage } from "./circuits/GraphPage";
import { Frame } from "./components/Frame";
import { FeatureListPage } from "./features/FeatureListPage";
import { FeaturePage } from "./features/FeaturePage";
import { AnnotatePage } from "./jobs/AnnotatePage";
import { SubmissionListPage } from "./jobs/SubmissionListPage";
import { SubmissionPage } from "./jobs/SubmissionPage";
import { ProteinListPage } from "./proteins/ProteinListPage";
import { ProteinPage } from "./proteins/ProteinPage";
import { EvidencePage } from "./studies/EvidencePage";
import "./style.css";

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
          <Route index element={<HomePage />} />
          <Route path="features" element={<FeatureListPage />} />
          <Route path="features/:id" element={<FeaturePage />} />
          <Route path="proteins" element={<ProteinListPage />} />
          <Route path="proteins/:id" element={<ProteinPage />} />
          <Route path="graph" element={<GraphPage />} />
          <Route path="circuit" element={<CircuitPage />} />
          <Route path="edges/:source/:target" element={<EdgePage />} />
          <Route path="evidence" element={<EvidencePage />} />
          <Route path="annotate" element={<AnnotatePage />} />
          <Route path="submissions" element={<SubmissionListPage />} />
          <Route path="submissions/:id" element={<SubmissionPage />} />
          <Route path="*" element={<p className="state">There is no such page. The links above lead to the rest.</p>} />
        </Route>
      </Routes>
    </BrowserRouter>
  </QueryClientProvider>,
);
