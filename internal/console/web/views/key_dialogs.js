// Creating, renaming, expiring and deleting keys.

/** @import {Api} from "../api.js" */
/** @import {Bytes} from "../bytes.js" */
import { readPattern, searchPattern, toText, writePattern } from "../bytes.js";
import { fill, h, latestOnly } from "../dom.js";
import { count, duration, plural, readDuration } from "../format.js";
import { bytesField, dialog, textField } from "../forms.js";
import { select, shown, toast } from "../widgets.js";
import { rowFields } from "./collection.js";
import { jobProgress, runJob } from "./jobs.js";
import { collections, typeNames } from "./types.js";

const errTaken = "A key with that name exists already.";

const expiryField = (value = "") => textField("Expires in", { value, placeholder: "Never" }, "Such as 90s, 15m or 1d 12h. Leave it empty for no expiry.");

/** @param {Api} api @param {(key: Bytes) => void} created */
export function createKey(api, created) {
  const name = bytesField("Name", "", { rows: 1 });
  const expiry = expiryField();
  const slot = h("div", { class: "stack" });
  let fields = rowFields([]);
  const choose = (/** @type {string} */ type) => {
    fields = rowFields(collections[type]?.columns ?? [{ name: "Value", input: "value" }]);
    fill(slot, ...fields.elements);
  };
  const type = select("Type", Object.entries(typeNames), "string", choose);
  choose(type.value);
  dialog("New key", [name.element, h("label", { class: "field" }, h("span", {}, "Type"), type), slot, expiry.element], { label: "Create", async run() {
    const [key, row, collection] = [name.read(), fields.read(), collections[type.value]];
    const seconds = expiry.read() && readDuration(expiry.read());
    if (!key) throw new Error("Give the key a name.");
    if (collection) {
      if ((await api.run("EXISTS", key)).number) throw new Error(errTaken);
      await collection.add.run(api, key, row);
      if (seconds) await api.run("EXPIRE", key, seconds);
    } else if ((await api.run("SET", key, row[0], "NX", ...(seconds ? ["EX", seconds] : []))).missing) {
      throw new Error(errTaken);
    }
    created(key);
  } });
}

/** @param {Api} api @param {Bytes} key @param {(key: Bytes) => void} renamed */
export function renameKey(api, key, renamed) {
  const name = bytesField("New name", key, { rows: 1 });
  dialog("Rename key", [name.element], { label: "Rename", async run() {
    const next = name.read();
    if (next !== key && !(await api.run("RENAMENX", key, next)).number) throw new Error(errTaken);
    renamed(next);
  } });
}

/** @param {Api} api @param {Bytes} key @param {() => unknown} changed */
export async function editExpiry(api, key, changed) {
  const [left] = await api.batch([["TTL", key]]);
  const expiry = expiryField(left.number > 0 ? duration(left.number) : "");
  dialog("Set expiry", [expiry.element], { label: "Save", async run() {
    await (expiry.read() ? api.run("EXPIRE", key, readDuration(expiry.read())) : api.run("PERSIST", key));
    await changed();
  } });
}

/** Counts the keys first, and deletes them only once that count has been seen. @param {Api} api @param {string} search @param {() => unknown} changed */
export function deleteByPattern(api, search, changed) {
  const field = textField("Pattern", { value: search && writePattern(searchPattern(search)), required: true, placeholder: "session:*" },
    "The keys are counted first. Nothing is deleted until you confirm.");

  /** Runs the job for as long as its dialog is open. @param {Element} progress @param {Bytes[]} args */
  const run = (progress, ...args) => {
    const nextSignal = latestOnly();
    const job = api.until(nextSignal());
    progress.closest("dialog")?.addEventListener("close", nextSignal);
    return runJob(job, ["DELETE", ...args], (state) => fill(progress, jobProgress(state)));
  };
  const [counting, deleting] = [h("div"), h("div")];
  dialog("Delete by pattern", [field.element, counting], { label: "Count keys", async run() {
    const pattern = readPattern(toText(field.read()));
    const matched = (await run(counting, pattern, "DRYRUN")).get("matched").number;
    if (!matched) throw new Error("No key that you may delete matches this pattern.");
    const warning = h("p", {}, `Every key of ${api.login.cluster ? "this group" : `db${api.db}`} that matches `, shown(pattern), " will be gone for good. Cancelling stops it part of the way.");
    dialog(`Delete ${plural(matched, "key")}?`, [warning, deleting], { label: `Delete ${count(matched)}`, tone: "danger", async run() {
      const state = await run(deleting, pattern).finally(changed);
      toast(`Deleted ${plural(state.get("result").get("deleted").number, "key")}`);
    } });
  } });
}
