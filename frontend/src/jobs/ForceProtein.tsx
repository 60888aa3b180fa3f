/** The server's refusals name this box by the first words of its label. */
export function ForceProtein({ checked, onChange }: { checked: boolean; onChange: (checked: boolean) => void }) {
  return (
    <label className="muted" title="Letters that look like nucleotides, SMILES or words are otherwise refused.">
      <input type="checkbox" checked={checked} onChange={({ target }) => onChange(target.checked)} /> It is a protein,
      though it looks like DNA or a word
    </label>
  );
}
