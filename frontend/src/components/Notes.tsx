export function Notes({ notes, className = "muted" }: { notes: string[]; className?: string }) {
  return notes.map((note) => (
    <p key={note} className={className}>
      {note}
    </p>
  ));
}
