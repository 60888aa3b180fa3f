import { Route } from "react-router";

import { EvidencePage } from "./EvidencePage";

export const studyRoutes = (
  <>
    <Route path="evidence" element={<EvidencePage />} />
  </>
);
