import { Route } from "react-router";

import { FeatureListPage } from "./FeatureListPage";
import { FeaturePage } from "./FeaturePage";

export const featureRoutes = (
  <>
    <Route path="features" element={<FeatureListPage />} />
    <Route path="features/:id" element={<FeaturePage />} />
  </>
);
