const FORMATS = { cif: "mmCIF", tsv: "Table", gff3: "GFF3", mvsj: "MolViewSpec", pml: "PyMOL", cxc: "ChimeraX" };

/** An annotated protein's files, for other programs. */
export function FileLinks({ address }: { address: (extension: string) => string }) {
  return Object.entries(FORMATS).map(([extension, name]) => (
    <a key={extension} href={address(extension)}>
      {name}
    </a>
  ));
}
