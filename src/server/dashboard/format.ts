const WHOLE = /\B(?=(\d{3})+$)/g;
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

export const NONE = "–";

export function number(amount: number): string {
  return String(Math.round(amount)).replace(WHOLE, ",");
}

export function counted(amount: number, noun: string): string {
  return `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

export function money(usd: number | null): string {
  if (usd === null) return NONE;
  if (usd > 0 && usd < 0.005) return "<$0.01";
  return usd >= 999.995 ? `$${number(usd)}` : `$${usd.toFixed(2)}`;
}

export function percent(share: number | null): string {
  return share === null ? NONE : `${Math.round(share * 100)}%`;
}

export function duration(seconds: number): string {
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7200 ? `${Number((seconds / 60).toFixed(1))} min` : `${Math.round(seconds / 3600)} h`;
}

/** Such as "5 Jan", in UTC. */
export function shortDate(time: number | string): string {
  const date = new Date(time);
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]}`;
}

export function longDate(time: number | string): string {
  return `${shortDate(time)} ${new Date(time).getUTCFullYear()}`;
}

export function dateAndTime(time: number): string {
  return `${longDate(time)}, ${new Date(time).toISOString().slice(11, 16)}`;
}
