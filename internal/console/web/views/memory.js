// Where the memory goes: by prefix, by type, and to the biggest keys.

/** @import {Command, Reply} from "../api.js" */
/** @import {Bytes} from "../bytes.js" */
/** @import {Child} from "../dom.js" */
/** @import {Context} from "../route.js" */
import { literalPattern, writePattern } from "../bytes.js";
import { fill, h, latestOnly, refill } from "../dom.js";
import { count, plural, size } from "../format.js";
import { databaseChooser, href, keyLink } from "../route.js";
import { badge, bar, button, card, emptyState, errorState, heading, shown, table, wasAborted } from "../widgets.js";
import { jobProgress, runJob } from "./jobs.js";
import { collections, typeNames } from "./types.js";

const listed = 15;
const separator = ":";
// A database of up to this many keys is measured without being asked.
const promptKeys = 100_000;

/** @param {Context} context */
export function memory(context) {
  const { api } = context;
  const nextSignal = latestOnly();
  const body = h("div", { class: "stack" });

  /** @param {Bytes} prefix */
  const analyse = async (prefix) => {
    const jobs = api.until(nextSignal());
    const match = ["MATCH", `${literalPattern(prefix)}*`, "COUNT", listed];
    const [prefixes, biggest] = [h("div", { class: "stack" }), h("div", { class: "stack" })];
    const stop = button("Stop", () => {
      nextSignal();
      fill(body, invitation("The analysis was stopped"));
    });
    /** @param {Element} element @param {Command} command @param {(result: Reply) => Child[]} render */
    const report = (element, command, render) => runJob(jobs, command, (state) => {
      const progress = jobProgress(state);
      refill(element, progress && h("div", { class: "card toolbar" }, progress, stop), ...render(state.get("result")));
    });
    fill(body, prefix && breadcrumbs(prefix, analyse), prefixes, biggest);
    try {
      const depth = prefix.split(separator).length;
      await report(prefixes, ["PREFIXES", ...match, "SEPARATOR", separator, "DEPTH", depth], (result) => [byPrefix(result, prefix, analyse)]);
      await report(biggest, ["BIGKEYS", ...match], byKey);
    } catch (error) {
      if (!wasAborted(error)) fill(body, h("div", { class: "card" }, errorState(error, () => analyse(prefix))));
    }
  };
  const start = () => void analyse("");
  const invitation = (/** @type {string} */ title) => h("div", { class: "card" }, emptyState(title,
    "The server measures every key of this database in the background, while it goes on serving.", button("Analyse", start, { class: "primary" })));

  api.run("DBSIZE").then((keys) => keys.number <= promptKeys, () => false)
    .then((small) => api.signal.aborted || (small ? start() : fill(body, invitation("See where the memory goes"))));
  return [heading("Memory", databaseChooser(context), button("Analyse again", start)), body];
}

/** @param {Bytes} prefix @param {(prefix: Bytes) => unknown} open */
function breadcrumbs(prefix, open) {
  const parts = prefix.split(separator).slice(0, -1).map((part) => part + separator);
  const step = (/** @type {Child} */ label, /** @type {number} */ depth) => button(label, () => void open(parts.slice(0, depth).join("")), { class: "quiet" });
  return h("nav", { class: "controls", "aria-label": "Prefix" }, step("All keys", 0), ...parts.flatMap((part, i) => ["›", step(shown(part), i + 1)]));
}

/** @param {Reply} result @param {Bytes} within @param {(prefix: Bytes) => unknown} open */
function byPrefix(result, within, open) {
  const total = result.get("bytes").number;
  const rows = result.get("prefixes").items.map((row) => {
    const [prefix, bytes] = [row.get("prefix").text, row.get("bytes").number];
    const name = prefix === within ? h("span", { class: "faint" }, within ? "No longer prefix" : "No prefix") : button(shown(prefix), () => void open(prefix), { class: "link" });
    const keys = count(row.get("keys").number);
    const search = writePattern(`${literalPattern(prefix)}*`);
    return [name, bar(bytes / total, size(bytes)), prefix === within ? keys : h("a", { href: href("keys", { search }), title: "Browse these keys" }, keys)];
  });
  if (!rows.length) return h("div", { class: "card" }, emptyState("Nothing to measure", "There are no keys here that you may read."));
  return card("By prefix", table([["Prefix", "name"], ["Memory", "grow"], ["Keys", "number"]], rows),
    !result.get("exact").number && badge("Approximate"), h("span", { class: "faint" }, `${size(total)} in ${plural(result.get("keys").number, "key")}`));
}

/** @param {Reply} result */
function byKey(result) {
  const bytesOf = (/** @type {Reply} */ row) => row.get("bytes").number;
  const types = result.items.filter((type) => type.get("keys").number > 0).sort((a, b) => bytesOf(b) - bytesOf(a));
  const total = types.reduce((sum, type) => sum + bytesOf(type), 0);
  const keys = types.flatMap((type) => type.get("by-bytes").items.map((key) => ({ type: type.get("type").text, key })))
    .sort((a, b) => bytesOf(b.key) - bytesOf(a.key)).slice(0, listed);
  return [keys.length > 0 && h("div", { class: "columns uneven" },
    card("Biggest keys", table([["Key", "grow"], ["Type", "extra"], ["Length", "number extra"], ["Memory", "number"]], keys.map(({ type, key }) => {
      const name = key.get("key").text;
      const length = plural(key.get("length").number, collections[type]?.noun ?? "byte", collections[type]?.nouns);
      return [name.length < key.get("key-bytes").number ? shown(name) : keyLink(name), badge(type), length, size(bytesOf(key))];
    }))),
    card("By type", table([["Type"], ["Memory", "grow"], ["Keys", "number"]], types.map((type) =>
      [typeNames[type.get("type").text], bar(bytesOf(type) / total, size(bytesOf(type))), count(type.get("keys").number)]))))];
}
