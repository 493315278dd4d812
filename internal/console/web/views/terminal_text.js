// Replies and hints for the command line, in the style of redis-cli.

/** @import {Reply} from "../api.js" */
import { write } from "../bytes.js";
import { count } from "../format.js";

/** @param {Reply} reply @returns {string} */
export function replyText(reply) {
  const { kind, text, items } = reply;
  const more = reply.cut ? `… (${count(reply.size)} in all)` : "";
  const plain = () => text.split(/\r?\n/).map((line) => write(line, "escaped")).join("\n");
  switch (kind) {
    case "$": return `"${write(text, "escaped").replaceAll('"', '\\"')}"${more}`;
    case "+": case "=": return plain() + more;
    case "-": return `(error) ${plain()}`;
    case "_": return "(nil)";
    case "#": return text === "t" ? "(true)" : "(false)";
    case ":": return `(integer) ${text}`;
    case ",": return `(double) ${text}`;
    case "(": return `(big number) ${text}`;
  }
  const entries = kind === "%" ? reply.pairs().map(([name, value]) => hang(`${replyText(name)} => `, replyText(value))) : items.map(replyText);
  const marker = kind === "%" ? "#" : kind === "~" ? "~" : ")";
  const lines = entries.map((entry, i) => hang(`${String(i + 1).padStart(String(entries.length).length)}${marker} `, entry));
  return [...lines, ...(more ? [more] : [])].join("\n") || (kind === "%" ? "(empty map)" : kind === "~" ? "(empty set)" : "(empty array)");
}

/** Puts a label before a text, and lines the rest of it up. @param {string} label @param {string} text */
const hang = (label, text) => label + text.replaceAll("\n", "\n" + " ".repeat(Math.min(label.length, 40)));

/** @param {Reply} argument an entry of COMMAND DOCS @returns {string} */
function syntaxOf(argument) {
  const [type, token] = [argument.get("type").text, argument.get("token").text];
  const has = (/** @type {string} */ flag) => argument.get("flags").items.some((item) => item.text === flag);
  const parts = argument.get("arguments").items.map(syntaxOf);
  const body = type === "pure-token" ? "" : parts.join(type === "oneof" ? "|" : " ") || argument.get("display_text").text || argument.get("name").text;
  const text = [token, body, has("multiple") && "…"].filter(Boolean).join(" ");
  return has("optional") ? `[${text}]` : text;
}

/** @typedef {{name: string, syntax: string, summary: string}} Manual */

/** Lists the commands and subcommands in a reply of COMMAND DOCS. @param {Reply} docs @returns {Manual[]} */
export const manualsOf = (docs) => docs.pairs().flatMap(([name, doc]) => [
  { name: name.text.replace("|", " ").toUpperCase(), syntax: doc.get("arguments").items.map(syntaxOf).join(" "), summary: doc.get("summary").text },
  ...manualsOf(doc.get("subcommands")),
]).sort((a, b) => a.name.localeCompare(b.name));

/** Finds the commands that a line could become, and the one that it has named. @param {Manual[]} manuals @param {string} line */
export function lookUp(manuals, line) {
  const typed = line.trimStart().replace(/ +/g, " ").toUpperCase();
  const words = typed.split(" ").length;
  return {
    candidates: manuals.map(({ name }) => name).filter((name) => typed && name.startsWith(typed) && name.split(" ").length === words),
    named: manuals.findLast(({ name }) => `${typed} `.startsWith(`${name} `)),
  };
}
