// Numbers in words that fit.

const locale = "en";
const threeDigits = new Intl.NumberFormat(locale, { maximumSignificantDigits: 3 });
const short = new Intl.NumberFormat(locale, { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} n */
export const count = (n) => Math.round(n).toLocaleString(locale);

/** @param {number} n */
export const compact = (n) => short.format(Math.round(10 * n) / 10);

/** @param {number} n @param {string} one */
export const plural = (n, one, many = `${one}s`) => `${count(n)} ${n === 1 ? one : many}`;

/** @param {number} share */
export const percent = (share) => `${Math.round(share * 1000) / 10}%`;

/** @param {number} n @param {number} step @param {string[]} units */
function scaled(n, step, units) {
  let unit = 0;
  for (; n >= 999.5 && unit < units.length - 1; unit++) n /= step;
  return `${threeDigits.format(n)} ${units[unit]}`;
}

/** @param {number} bytes */
export const size = (bytes) => scaled(bytes, 1024, ["B", "KB", "MB", "GB", "TB"]);

/** @param {number} microseconds */
export const micros = (microseconds) => scaled(Math.round(10 * microseconds) / 10, 1000, ["µs", "ms", "s"]);

/** Gives the two largest units. @param {number} seconds */
export function duration(seconds) {
  const parts = [[seconds / 86400, "d"], [(seconds / 3600) % 24, "h"], [(seconds / 60) % 60, "m"], [seconds % 60, "s"]]
    .map(([n, unit]) => `${Math.floor(Number(n))}${unit}`);
  const first = parts.findIndex((part) => !part.startsWith("0"));
  return first < 0 ? "0s" : parts.slice(first, first + 2).filter((part) => !part.startsWith("0")).join(" ");
}

/** @param {number} unixMs */
export const timeOfDay = (unixMs) => new Date(unixMs).toLocaleTimeString(locale, { hourCycle: "h23" });

/** @param {number} unixMs */
export const moment = (unixMs) => `${new Date(unixMs).toLocaleDateString(locale, { month: "short", day: "numeric" })}, ${timeOfDay(unixMs)}`;

/** Reads "90", "15m" or "1d 12h" as seconds. @param {string} typed */
export function readDuration(typed) {
  /** @type {Record<string, number>} */
  const units = { "": 1, s: 1, m: 60, h: 3600, d: 86400 };
  let seconds = 0;
  const rest = typed.replace(/(\d+)\s*([smhd]?)/g, (_, n, unit) => {
    seconds += Number(n) * units[unit];
    return "";
  });
  if (rest.trim() || !seconds) throw new Error("Give a time such as 90s, 15m or 1d 12h.");
  return seconds;
}

/** Indents JSON without parsing its numbers, some of which JavaScript would round. @param {string} json */
export function indentJSON(json) {
  let depth = 0;
  const newline = () => "\n" + "  ".repeat(depth);
  return json.replace(/"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g, (token) => {
    if (token === "{" || token === "[") return depth++, token + newline();
    if (token === "}" || token === "]") return depth--, newline() + token;
    if (token === ",") return token + newline();
    return token === ":" ? ": " : token.trim();
  });
}
