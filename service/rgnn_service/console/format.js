// Numbers and dates, as people read them.

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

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

export const percent = (share) => `${(100 * share).toFixed(1)}%`;

export const day = (time) => new Date(time).toLocaleDateString("en-GB", { dateStyle: "medium" });
