import { useMemo } from "react";
import { Link } from "react-router";

import type { Protein } from "../../api/client";
import { useAtlases } from "../../atlas/queries";
import { useView } from "../../browser/view";
import { Placeholder } from "../../components/Placeholder";
import { WriteButton } from "../../components/WriteButton";
import { probability, spaced } from "../../format";
import { JobStatus } from "../../jobs/JobStatus";
import { paintConfidence } from "../../proteins/painting";
import { SavedViews } from "../SavedViews";
import {
  asksSomething,
  callAt,
  contactsOf,
  readAddress,
  targetOf,
  type Address,
  type Call,
  type Target,
} from "./address";
import { Attribution } from "./Attribution";
import { BesideProtein } from "./BesideProtein";
import { ContactChooser } from "./ContactChooser";
import { chanceOf, siteName } from "./drawing";
import { useAtlasProtein, useAttribution, useSubmittedProtein, type Loading, type Studied } from "./queries";
import "./why.css";

const spanName = (sequence: string, start: number, end: number) => siteName(sequence, [...new Set([start, end])]);

const callName = (call: Call) =>
  "name" in call ? call.name : [spaced(call.type), call.ligand].filter(Boolean).join(": ");

function questionOf(protein: Protein, { contact, feature, site, around, call: ofCall }: Target, call?: Call) {
  const { sequence } = protein;
  if (ofCall && call) return `Why is ${spanName(sequence, call.start, call.end)} called “${callName(call)}”?`;
  if (contact) {
    const residues = contact.map((at) => siteName(sequence, [at])).join(" and ");
    return `Why are ${residues} ${(chanceOf(protein, contact) ?? 0) >= 0.5 ? "" : "not "}in contact?`;
  }
  if (feature) return `Why does ${feature} fire ${site ? `at ${siteName(sequence, site)}` : "where it does"}?`;
  return `Why does ${spanName(sequence, around?.[0] ?? 1, around?.at(-1) ?? 1)} make its contacts?`;
}

/** How the graph bears on the call. Where it is of the call's contacts, the call's own reasons are given here. */
function CallReasons({ call, sequence, address }: { call: Call; sequence: string; address: Address }) {
  const { to } = useView();
  const about = { protein: address.protein, submission: address.submission ?? undefined };
  if (call.remainder !== null)
    return (
      <p className="muted">
        The call is read from the model's state, and not from the fold's shape. You can also ask{" "}
        <Link to={to("/why", { ...about, ...contactsOf(call) })}>why it makes its contacts</Link>.
      </p>
    );
  return (
    <p className="notice">
      The atlas calls {spanName(sequence, call.start, call.end)} “{callName(call)}”, with a probability of{" "}
      {probability(call.score)}. The graph below is of its contacts. The call itself rests most on{" "}
      {call.features.map(({ id, label }, at) => (
        <span key={id}>
          {at > 0 && "; "}
          <Link
            to={to("/why", { ...about, feature: id, at: call.start === call.end ? String(call.start) : undefined })}
          >
            {label === "unexplained" ? id : label}
          </Link>
        </span>
      ))}
      .
    </p>
  );
}

interface Props {
  studied: Studied;
  address: Address;
}

function Traced({ studied, address, target, question }: Props & { target: Target; question: string }) {
  const { job, error, retry } = useAttribution(studied, target, question);
  const confidence = useMemo(() => paintConfidence(studied.protein), [studied.protein]);
  if (job?.result) return <Attribution graph={job.result} studied={studied} address={address} />;
  return (
    <BesideProtein protein={studied.protein} painting={confidence}>
      <div className="why-answer state">
        {!job && !error && <progress aria-label="Starting" />}
        <JobStatus job={job} error={error} />
        {error ? (
          retry && <WriteButton onClick={retry}>Try again</WriteButton>
        ) : (
          <p>
            The model is traced back to the sequence, and then each cause is taken out to check it. That costs about a
            dozen folds. You can leave, and come back to this address.
          </p>
        )}
      </div>
    </BesideProtein>
  );
}

function Heading({ studied: { protein, page }, address, question }: Props & { question: string }) {
  const { to } = useView();
  const model = useAtlases().current?.manifest.provenance.model.name;
  return (
    <>
      <title>{`${question} · foldlens`}</title>
      <h1>{question}</h1>
      <p className="facts">
        <span>
          In <Link to={page}>{protein.name || protein.id}</Link>, as {model} folds it
        </span>
        {asksSomething(address) && (
          <Link to={to("/why", { protein: protein.id, submission: address.submission ?? undefined })}>
            Ask about {address.contact ? "another" : "a"} contact
          </Link>
        )}
      </p>
    </>
  );
}

function Question({ studied, address }: Props) {
  const { sequence } = studied.protein;
  const call = address.site ? callAt(address, studied.calls) : undefined;
  let target: Target | undefined;
  let fault: Error | null = null;
  try {
    target = asksSomething(address) ? targetOf(address, sequence.length, call) : undefined;
  } catch (error) {
    fault = error as Error;
  }
  const question = target ? questionOf(studied.protein, target, call) : "Why does it fold this way?";
  return (
    <>
      <Heading studied={studied} address={address} question={question} />
      {call && <CallReasons call={call} sequence={sequence} address={address} />}
      {fault && <Placeholder error={fault} what="the question" />}
      {target ? (
        <Traced key={JSON.stringify(address)} studied={studied} address={address} target={target} question={question} />
      ) : (
        <ContactChooser studied={studied} />
      )}
    </>
  );
}

function OnProtein({ address, studied, error }: Loading & { address: Address }) {
  return studied ? (
    <Question studied={studied} address={address} />
  ) : (
    <Placeholder error={error} what={address.protein} />
  );
}

function OnAtlasProtein({ address }: { address: Address }) {
  return <OnProtein address={address} {...useAtlasProtein(address.protein)} />;
}

function OnSubmittedProtein({ address, submission }: { address: Address; submission: string }) {
  return <OnProtein address={address} {...useSubmittedProtein(submission, address.protein)} />;
}

export function WhyPage() {
  const view = useView();
  const address = readAddress(view.get);
  if (address.protein && address.submission)
    return <OnSubmittedProtein address={address} submission={address.submission} />;
  if (address.protein) return <OnAtlasProtein address={address} />;
  return (
    <div className="narrow">
      <title>Why? · foldlens</title>
      <h1>Why does a protein fold as it does?</h1>
      <p className="state">
        Open <Link to={view.to("/proteins")}>a protein</Link> or <Link to={view.to("/annotate")}>fold your own</Link>,
        and ask “Why?” of any of its contacts, sites or features.
      </p>
      <SavedViews />
    </div>
  );
}
