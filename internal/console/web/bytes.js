// Keys and values are any bytes. They are kept as strings with one character for each byte, and become text only to be
// shown or edited.

/** @typedef {string} Bytes */
/** @typedef {"text" | "escaped" | "hex"} Notation */

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

// Well-formed UTF-8, by Unicode's table of byte sequences.
const character = /[\0-\x7f]|[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}/;
const token = new RegExp(`([ -~]+)|(${character.source})|[^]`, "g");
// What cannot be seen, or reorders the text around it. The joiner stays, for emoji.
const unseen = /(?!\u200d)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u;

/** @param {string} text @returns {Bytes} */
export const fromText = (text) => Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");

/** Loses what is not UTF-8. @param {Bytes} bytes */
export const toText = (bytes) => decoder.decode(Uint8Array.from(bytes, (c) => c.charCodeAt(0)));

/** @param {Bytes} byte */
const hexOf = (byte) => byte.charCodeAt(0).toString(16).padStart(2, "0");

/** @param {string} digits @returns {Bytes} */
const byteOf = (digits) => String.fromCharCode(parseInt(digits, 16));

/** @type {Record<string, string>} */
const escapes = { "\n": "n", "\r": "r", "\t": "t", "\\": "\\" };

/**
 * Splits bytes into runs of readable text, and of escapes for the rest.
 * @param {Bytes} bytes
 */
export function runsOf(bytes) {
  /** @type {{text: string, escaped: boolean}[]} */
  const runs = [];
  for (const [raw, ascii, wellFormed] of bytes.matchAll(token)) {
    let text = ascii ?? (wellFormed && toText(wellFormed));
    const escaped = !text || unseen.test(text);
    if (escaped) text = Array.from(raw, (byte) => "\\" + (escapes[byte] ?? "x" + hexOf(byte))).join("");
    const last = runs.at(-1);
    if (last?.escaped === escaped) last.text += text;
    else runs.push({ text, escaped });
  }
  return runs;
}

/** Whether a text box would show all of these bytes, and give them back unchanged. @param {Bytes} bytes */
export const isText = (bytes) => !runsOf(bytes.replace(/[\n\t]/g, " ")).some((run) => run.escaped);

/** @param {Bytes} bytes @param {Notation} notation */
export function write(bytes, notation) {
  if (notation === "text") return toText(bytes);
  if (notation === "hex") return Array.from(bytes, hexOf).join(" ");
  return runsOf(bytes).map((run) => (run.escaped ? run.text : run.text.replaceAll("\\", "\\\\"))).join("");
}

/** The inverse of write. @param {string} text @param {Notation} notation @returns {Bytes} */
export function read(text, notation) {
  if (notation === "text") return fromText(text);
  if (notation === "hex") {
    const digits = text.replace(/\s/g, "");
    if (/[^0-9a-f]/i.test(digits) || digits.length % 2) throw new Error("Hex needs two digits for each byte.");
    return digits.replace(/../g, byteOf);
  }
  return fromText(text).replace(/\\(x[0-9a-fA-F]{2}|[^]?)/g, (_, code) => {
    const byte = code.length === 3 ? byteOf(code.slice(1)) : Object.keys(escapes).find((byte) => escapes[byte] === code);
    if (byte === undefined) throw new Error("A backslash must start \\xNN, \\n, \\r, \\t or \\\\.");
    return byte;
  });
}

/** Makes a pattern that matches only these bytes. @param {Bytes} bytes */
export const literalPattern = (bytes) => bytes.replace(/[*?[\]\\]/g, "\\$&");

/** Reads a pattern as it was typed, in which \xNN is a byte. @param {string} typed @returns {Bytes} */
export const readPattern = (typed) =>
  fromText(typed).replace(/\\(?:x([0-9a-fA-F]{2})|[^])/g, (all, digits) => (digits ? literalPattern(byteOf(digits)) : all));

/** The inverse of readPattern. @param {Bytes} pattern */
export const writePattern = (pattern) =>
  runsOf(pattern).map((run) => (run.escaped ? Array.from(read(run.text, "escaped"), (byte) => "\\x" + hexOf(byte)).join("") : run.text)).join("");

/** A search is a pattern if it has a wildcard, and otherwise text to find anywhere. @param {string} typed */
export const searchPattern = (typed) => (/[*?[]/.test(typed) ? readPattern(typed) : typed ? `*${readPattern(typed)}*` : "*");
