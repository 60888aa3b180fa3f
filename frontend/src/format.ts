import type { Schemas } from "./api/client";

const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const share = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 2 });

export const number = (value: number) => digits.format(value);
export const signed = (value: number) => `${value < 0 ? "−" : "+"}${number(Math.abs(value))}`;
export const percent = (value: number) => share.format(value);
export const count = (value: number, noun: string) => `${value.toLocaleString("en")} ${noun}${value === 1 ? "" : "s"}`;
export const spaced = (name: string) => name.replaceAll("_", " ");

/** A residue as the structure's authors number it. */
export const authorId = ({ chain, number, insertion }: Schemas["Numbered"]) => `${chain} ${number ?? "?"}${insertion}`.trim();
