export const PAPER = "Structure, Not Sequence";
export const PAPER_IN_FULL = `${PAPER}: Tracking and Validating Folding Mechanisms in ESMFold's Trunk with Sparse Autoencoders`;
