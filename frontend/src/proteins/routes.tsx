import { Route } from "react-router";

import { ProteinListPage } from "./ProteinListPage";
import { ProteinPage } from "./ProteinPage";

export const proteinRoutes = (
  <>
    <Route path="proteins" element={<ProteinListPage />} />
    <Route path="proteins/:id" element={<ProteinPage />} />
  </>
);
