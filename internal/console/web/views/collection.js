// The table and the dialogs for a collection of any type.

/** @import {Api} from "../api.js" */
/** @import {Bytes} from "../bytes.js" */
/** @import {Cell, Collection, Column} from "./types.js" */
import { h } from "../dom.js";
import { bytesField, confirm, dialog, textField } from "../forms.js";
import { Pager } from "../pager.js";
import { button, emptyState, iconButton, searchBox, shown, table, toast } from "../widgets.js";

const shownLines = 6;

/**
 * Makes the inputs for a new row, or for one that exists.
 * @param {Column[]} columns @param {Bytes[]} [row]
 */
export function rowFields(columns, row, readonly = false) {
  const fields = columns.map(({ name, input, initial = "", fixed = false }, i) => {
    const bytes = row?.[i] ?? initial;
    const locked = readonly || (fixed && row !== undefined);
    if (input === "number") return textField(name, { value: bytes, readonly: locked, required: true });
    return input && bytesField(name, bytes, { rows: input === "name" ? 1 : 6, readonly: locked });
  });
  return {
    elements: fields.flatMap((field, i) => [field?.element, columns[i].hint && h("small", {}, columns[i].hint)]),
    read: () => fields.map((field) => field?.read() ?? ""),
  };
}

/** @param {Column} column @param {Cell} cell */
function cellOf(column, { text }) {
  if (!column.hint) return shown(text);
  const lines = text.split("\n");
  return h("div", { class: "lines" }, ...lines.slice(0, shownLines).map((line) => shown(line)), lines.length > shownLines && "…");
}

/**
 * @param {Api} api @param {Bytes} key @param {Collection} type
 * @param {(command: string) => boolean} may @param {() => unknown} changed
 */
export async function collectionEditor(api, key, type, may, changed) {
  const { noun, columns, add, edit, remove } = type;
  let search = "";

  /** @param {Promise<unknown>} change @param {string} outcome */
  const apply = async (change, outcome) => {
    await change;
    toast(outcome);
    await Promise.all([pager.reload(), changed()]);
  };
  const addRow = () => {
    const fields = rowFields(columns);
    dialog(`New ${noun}`, fields.elements, { label: "Add", run: () => apply(add.run(api, key, fields.read()), "Added") });
  };
  /** @param {Cell[]} cells */
  const actions = (cells) => {
    const row = cells.map((cell) => cell.text);
    const whole = !cells.some((cell) => cell.cut);
    const change = whole && edit?.needs.every(may) && edit;
    const open = () => {
      const fields = rowFields(columns, row, !change);
      const notice = !whole && h("p", { class: "notice" }, "This is too large for the console, which shows only its start.");
      dialog(change ? `Edit ${noun}` : `View ${noun}`, [notice, ...fields.elements],
        change ? { label: "Save", run: () => apply(change.run(api, key, row, fields.read()), "Saved") } : undefined);
    };
    const drop = () => confirm(`Remove this ${noun}?`, [shown(row[columns[0].input ? 0 : 1]), " will be gone for good."], "Remove",
      () => apply(remove.run(api, key, row), "Removed"));
    return h("div", { class: "controls" }, change ? iconButton("edit", "Edit", open) : iconButton("open", "View", open),
      !cells[0].cut && remove.needs.every(may) && iconButton("remove", "Remove", drop));
  };

  const widest = Math.max(columns.findIndex((column) => column.input === "value"), 0);
  const layout = columns.map(({ name, input }, i) => [name, i === widest ? "grow" : input === "name" ? "name" : i > 0 ? "number" : ""]);
  const pager = new Pager(api, (api, start, progress) => type.page(api, key, search, start, progress), (rows) => rows.length
    ? table([...layout, ["Actions", "actions"]], rows.map((cells) => [...cells.map((cell, i) => cellOf(columns[i], cell)), actions(cells)]))
    : emptyState(search ? "Nothing matches" : "Nothing here", ""));
  await pager.restart();
  const box = searchBox(type.search, (text) => {
    search = text;
    pager.restart();
  });
  return h("div", { class: "collection" }, h("div", { class: "toolbar" }, box, add.needs.every(may) && button(`Add ${noun}`, addRow)), pager.element);
}
