import type { Schemas } from "../api/client";
import { capitalised } from "../format";

type Claim = Schemas["JudgedClaim"];

const SIGNS: Record<Claim["verdict"], string> = { holds: "✓", "does not hold": "✕", "too little data": "?" };

export function Verdict({ verdict }: { verdict: Claim["verdict"] }) {
  return (
    <span className={`study-verdict ${verdict.replaceAll(" ", "-")}`}>
      <span aria-hidden>{SIGNS[verdict]}</span> {capitalised(verdict)}
    </span>
  );
}

function describeOutcome({ supporting, contradicting, undecided }: Claim) {
  const rows = supporting.length + contradicting.length + undecided.length;
  if (rows === 0) return "It was not measured.";
  if (rows === 1) {
    if (undecided.length > 0) return "The result is too uncertain to tell.";
    return supporting.length > 0 ? "The whole interval passes." : "The whole interval fails.";
  }
  const outcomes = [
    supporting.length === rows ? `All ${rows} pass.` : `${supporting.length} of ${rows} pass.`,
    contradicting.length > 0 && `Fails: ${contradicting.join(", ")}.`,
    undecided.length > 0 && `Too uncertain to tell: ${undecided.join(", ")}.`,
  ];
  return outcomes.filter(Boolean).join(" ");
}

export function Claims({ study: { claims, model } }: { study: Schemas["JudgedStudy"] }) {
  return (
    <ul className="claims" aria-label="The paper's claims">
      {claims.map((claim) => (
        <li key={claim.statement}>
          <Verdict verdict={claim.verdict} />
          <div>
            <b>{claim.statement}</b>
            <dl>
              <dt>ESMFold, in the paper</dt>
              <dd>{claim.paper}</dd>
              <dt>Holds here if</dt>
              <dd>{claim.test}</dd>
              <dt>Result on {model}</dt>
              <dd>{describeOutcome(claim)}</dd>
            </dl>
          </div>
        </li>
      ))}
    </ul>
  );
}

export function VerdictRule() {
  return (
    <details>
      <summary>How a verdict is reached</summary>
      <p className="muted">
        A result passes if its whole interval is on the claimed side of the threshold, or of the other result's whole
        interval. It fails if its whole interval is on the other side. A claim holds if all of the results that could be
        measured pass, and does not hold if any fails. Otherwise there is too little data: an interval is too wide, or
        nothing was measured. A study's verdict follows from its claims in the same way. The thresholds are ours: the
        paper states none.
      </p>
    </details>
  );
}
