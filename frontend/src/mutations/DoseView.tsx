import type { Schemas } from "../api/client";
import { Notes } from "../components/Notes";
import { count, number } from "../format";
import { spotName } from "../proteins/format";
import { Figure } from "./Figure";
import { LinePlot, PLOT_HEIGHT, PLOT_WIDTH, type Line } from "./LinePlot";

type Dose = Schemas["Dose"];

const STRENGTH = { scale: "Scale factor of", add: "Activation added to", clamp: "Activation set for" };
const HEADING = 20;

/** The fold against the strength at which one feature is steered. */
export function DoseView({ response, sequence }: { response: Schemas["DoseResponse"]; sequence: string }) {
  const { provenance, protein, feature, mode, contact, log_odds, doses, notes } = response;
  const model = provenance.model.name;
  const line = (name: string, hue: string, level: (dose: Dose) => number): Line => ({
    name,
    hue,
    points: doses.map((dose) => [dose.strength, level(dose)]),
  });
  const farthest = doses.reduce((one, other) => (other.tm_score < one.tm_score ? other : one));
  const followed =
    contact &&
    spotName(
      sequence,
      contact.map((position) => position - 1),
    );
  const xName = `${STRENGTH[mode]} ${feature}`;
  const panels = followed ? 3 : 2;
  return (
    <>
      <Notes notes={notes} className="notice caution" />
      <p>
        {farthest.tm_score > 0.99 ? (
          <b>{model}'s fold hardly moves at any of these strengths.</b>
        ) : (
          <>
            <b>
              {model}'s fold moves most at a strength of {number(farthest.strength)}:
            </b>{" "}
            TM-score {farthest.tm_score.toFixed(2)}, with {count(farthest.contacts_lost, "contact")} lost and{" "}
            {farthest.contacts_gained} gained.
          </>
        )}
      </p>
      <Figure
        title={`Dose-response of ${feature} in ${protein}, as ${model} folds it`}
        file={`${protein}-${feature}-dose-response`}
        className="fitted"
        viewBox={`0 0 ${PLOT_WIDTH} ${HEADING + panels * PLOT_HEIGHT}`}
        caption="Each point is one fold, against the unsteered one."
      >
        <text className="name" x={4} y={12}>
          {protein.slice(0, 30)}, folded by {model}
        </text>
        <LinePlot
          top={HEADING}
          xName={xName}
          yName="Score, 0 to 1"
          spans={[0, 1]}
          lines={[
            line("TM-score", "first", (dose) => dose.tm_score),
            { ...line("Mean confidence / 100", "second", (dose) => dose.confidence / 100), dashed: true },
          ]}
        />
        <LinePlot
          top={HEADING + PLOT_HEIGHT}
          xName={xName}
          yName="Contacts"
          spans={[0, 1]}
          whole={{ y: true }}
          lines={[
            line("Gained", "first", (dose) => dose.contacts_gained),
            { ...line("Lost", "second", (dose) => dose.contacts_lost), dashed: true },
          ]}
        />
        {followed && (
          <LinePlot
            top={HEADING + 2 * PLOT_HEIGHT}
            xName={xName}
            yName="Contact log-odds"
            spans={[0]}
            baseline={{ name: "Unsteered", value: log_odds ?? 0 }}
            lines={[line(followed, "first", (dose) => dose.log_odds ?? 0)]}
          />
        )}
      </Figure>
    </>
  );
}
