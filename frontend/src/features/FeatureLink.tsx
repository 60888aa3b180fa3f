import { Link } from "react-router";

import { useView } from "../browser/view";

export const trackClass = (feature: string) => `id ${feature.split(".")[0]}`;

export function FeatureLink({ id }: { id: string }) {
  return (
    <Link className={trackClass(id)} to={useView().to(`/features/${id}`)}>
      {id}
    </Link>
  );
}
