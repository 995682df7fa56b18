// Numbers and dates, as people read them.

export const DAY_MS = 86_400_000;

export const number = (n) => n.toLocaleString("en");

export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

export const stars = (rating) => `${Number(rating.toFixed(1))} ★`;

/** The catalogue names no currency. */
export const money = (price) => price.toLocaleString("en", { minimumFractionDigits: 2 });

export function signed(value, digits = 2) {
  const size = Math.abs(value).toFixed(digits);
  return Number(size) === 0 ? size : `${value < 0 ? "−" : "+"}${size}`;
}

export function direction(value, digits = 2) {
  if (Number(value.toFixed(digits)) === 0) return "muted";
  return value < 0 ? "down" : "up";
}

/** A length for CSS. */
export const percent = (fraction) => `${(100 * fraction).toFixed(1)}%`;

/** A share for people. A small one keeps a decimal, so that it does not read as none. */
export function share(part, whole) {
  const value = whole ? (100 * part) / whole : 0;
  return value && value < 0.1 ? "under 0.1%" : `${Number(value.toFixed(value < 10 ? 1 : 0))}%`;
}

/** The service counts days in UTC, so they are shown in it too. */
export const day = (time) => new Date(time).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" });

/** The parts, each rounded to hundredths, such that they add up to the total as it is shown. */
export function roundedToSum(parts, total) {
  const cents = parts.map((part) => Math.round(100 * part));
  let missing = Math.round(100 * total.toFixed(2)) - cents.reduce((sum, own) => sum + own, 0);
  for (; missing; missing -= Math.sign(missing)) {
    const lost = parts.map((part, n) => Math.sign(missing) * (100 * part - cents[n]));
    cents[lost.indexOf(Math.max(...lost))] += Math.sign(missing);
  }
  return cents.map((own) => own / 100);
}
