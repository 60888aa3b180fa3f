import { WriteButton } from "../components/WriteButton";
import type { VariantReading } from "./authorNumbers";

/** Asks which was meant, when a variant fits both by position and by author number. */
export function VariantChoice({
  readings: [byPosition, byAuthor],
  onChoose,
}: {
  readings: VariantReading[];
  onChoose: (reading: VariantReading) => void;
}) {
  return (
    byPosition &&
    byAuthor && (
      <p className="controls notice" role="status">
        {byPosition.variant} fits both by position and by the structure's author numbers.
        <WriteButton type="button" onClick={() => onChoose(byPosition)}>
          By position: {byPosition.title}
        </WriteButton>
        <WriteButton type="button" onClick={() => onChoose(byAuthor)}>
          By author number: {byAuthor.title}
        </WriteButton>
      </p>
    )
  );
}
