// A string's value. A long one is shown a piece at a time, and cannot be edited.

/** @import {Api} from "../api.js" */
/** @import {Bytes} from "../bytes.js" */
import { h } from "../dom.js";
import { count, size } from "../format.js";
import { bytesField, form, submitButton } from "../forms.js";
import { Pager, positionAt } from "../pager.js";
import { toast } from "../widgets.js";

// The most that the server sends of one string.
const editableBytes = 256 * 1024;
const pieceBytes = 32 * 1024;
const rows = 14;

/** @param {Api} api @param {Bytes} key @param {boolean} writable @param {() => unknown} changed */
export async function stringEditor(api, key, writable, changed) {
  const start = await api.run("GETRANGE", key, 0, editableBytes);
  if (start.cut) return pieces(api, key);
  let saved = start.text;
  const value = bytesField("Value", saved, { rows, readonly: !writable });
  return form([value.element], [writable && submitButton("Save")], async () => {
    const next = value.read();
    if (!writable) return;
    if ((await api.run("SET", key, next, "IFEQ", saved, "KEEPTTL")).missing) {
      throw new Error("The value has changed since it was loaded, so yours was not saved. Refresh the key to see it.");
    }
    saved = next;
    toast("Saved");
    await changed();
  });
}

/** @param {Api} api @param {Bytes} key */
async function pieces(api, key) {
  const pager = new Pager(api, async (api, start) => {
    const from = Number(start?.at ?? 0);
    const { text } = await api.run("GETRANGE", key, from, from + pieceBytes);
    return { rows: [{ from, bytes: text.slice(0, pieceBytes) }], next: text.length > pieceBytes ? positionAt(from + pieceBytes) : undefined };
  }, ([{ from, bytes }]) => form([
    h("p", { class: "notice" }, `A value of over ${size(editableBytes)} cannot be edited here.`),
    bytesField(`Bytes from ${count(from)}`, bytes, { rows, readonly: true }).element], [], () => {}));
  await pager.restart();
  return pager.element;
}
