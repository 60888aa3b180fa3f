import { hashKey, useMutation, type UseMutationOptions } from "@tanstack/react-query";
import { useEffect, useRef } from "react";

import { onReturn, Outage } from "./outages";

/**
 * A request that changes something on the server. The same one is not sent again while it is on its way.
 * A disabled button cannot see to that, because React disables it only at its next render.
 */
export function useWrite<Data, Variables = void>(
  options: Pick<UseMutationOptions<Data, Error, Variables>, "mutationFn" | "onSuccess">,
) {
  const onTheirWay = useRef(new Set<string>());
  const mutation = useMutation({
    ...options,
    onSettled: (_data, _error, variables) => onTheirWay.current.delete(hashKey([variables])),
  });
  const { error, reset } = mutation;
  useEffect(() => (error instanceof Outage ? onReturn(reset) : undefined), [error, reset]);
  function mutate(variables: Variables, callbacks?: { onSuccess: (data: Data) => void }) {
    const key = hashKey([variables]);
    if (onTheirWay.current.has(key)) return;
    onTheirWay.current.add(key);
    mutation.mutate(variables, callbacks);
  }
  return { ...mutation, mutate };
}
