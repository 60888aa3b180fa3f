const MEANINGS = {
  Feature: "One direction of a sparse dictionary, named by its track, block and index.",
  Label: "A hypothesis of where the feature fires: measured, written by a language model, or edited by a person.",
  Score: "On held-out proteins: a measured label's fit, or the accuracy of a language model's.",
  Fit: "The share of the feature's strong sites, on held-out proteins, that fit the label.",
  Background: "The share of all sites that fit the label.",
  Specificity: "The share of the sites that fit the label at which the feature fires.",
  Accuracy: "How well the labeller told the feature's held-out sites from others by this label. Chance is 50%.",
  Category: "The kind of property that the label speaks of.",
  Concept: "A cluster of similar labels on one track, named by its commonest terms.",
  Probability: "The calibrated chance that the call is right.",
  Confidence: "The fold's confidence at the site, from 0 to 100.",
  Check: "A test that does not use the detector: a partner cysteine in the fold, a sequon, or the N terminus.",
  Max: "The strongest activation. Compare it only among features of one track and block.",
  Frequency: "The share of the atlas's residues, or pairs, where the feature fires.",
  Prevalence: "The share of this protein's residues, or pairs, where the feature fires.",
  Proteins: "How many of the atlas's proteins the feature fires in.",
  Edges: "Traced connections to features at the neighbouring taps. Only those that stand clear of their noise are kept.",
  Weight: "How much of the later feature's input is attributed to the earlier one. Negative means that it suppresses.",
  Track: "single holds a vector per residue, pair one per residue pair, and lm is a language-model layer.",
  Block: "Depth in the folding trunk, from 0; on the lm track, the layer.",
  Tap: "A track at one block's output. Each tap has its own dictionary.",
};

export function Term({ name }: { name: keyof typeof MEANINGS }) {
  return <abbr title={MEANINGS[name]}>{name}</abbr>;
}
