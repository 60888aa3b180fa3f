import { Route } from "react-router";

import { CircuitPage } from "./CircuitPage";
import { EdgePage } from "./EdgePage";
import { GraphPage } from "./GraphPage";
import { WhyPage } from "./why/WhyPage";

export const circuitRoutes = (
  <>
    <Route path="why" element={<WhyPage />} />
    <Route path="graph" element={<GraphPage />} />
    <Route path="circuit" element={<CircuitPage />} />
    <Route path="edges/:source/:target" element={<EdgePage />} />
  </>
);
