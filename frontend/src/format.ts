const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const share = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 2 });

export const number = (value: number) => digits.format(value);
export const signed = (value: number) => `${value < 0 ? "−" : "+"}${number(Math.abs(value))}`;
/** Nothing short of the whole is rounded up to it. */
export const percent = (value: number) => (value >= 0.995 && value < 1 ? ">99%" : share.format(value));
export const probability = (value: number) => (value > 0.99 ? ">0.99" : value.toFixed(2));
export const count = (value: number, noun: string) => `${value.toLocaleString("en")} ${noun}${value === 1 ? "" : "s"}`;
export const spaced = (name: string) => name.replaceAll("_", " ");
export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
