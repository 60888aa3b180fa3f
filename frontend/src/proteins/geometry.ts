/** Between two points, in their own unit. */
export const distance = (one: number[], other: number[]) =>
  Math.hypot(...one.map((value, axis) => value - (other[axis] ?? 0)));
