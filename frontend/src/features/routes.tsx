import { Route } from "react-router";

import { FeatureListPage } from "./FeatureListPage";
import { FeaturePage } from "./FeaturePage";
import { SearchPage } from "./SearchPage";

export const featureRoutes = (
  <>
    <Route path="features" element={<FeatureListPage />} />
    <Route path="features/:id" element={<FeaturePage />} />
    <Route path="search" element={<SearchPage />} />
  </>
);
