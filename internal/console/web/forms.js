// Fields and dialogs.

/** @import {Bytes, Notation} from "./bytes.js" */
/** @import {Attributes, Child} from "./dom.js" */
import { fromText, isText, read, write } from "./bytes.js";
import { h } from "./dom.js";
import { indentJSON } from "./format.js";
import { button, messageOf, select } from "./widgets.js";

/** @typedef {{element: HTMLElement, read: () => Bytes}} Field */

/** @param {string} label @param {Attributes} attributes @returns {Field} */
export function textField(label, attributes = {}, hint = "") {
  const input = h("input", { name: label, autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });
  return { element: h("label", { class: "field" }, h("span", {}, label), input, hint && h("small", {}, hint)), read: () => fromText(input.value) };
}

/** @param {Bytes} bytes */
function isJSON(bytes) {
  try {
    return /^\s*[[{]/.test(bytes) && Boolean(JSON.parse(bytes));
  } catch {
    return false;
  }
}

/**
 * A box for any bytes, which starts in a notation that loses none of them.
 * @param {string} label @param {Bytes} bytes @returns {Field}
 */
export function bytesField(label, bytes, { rows = 6, readonly = false } = {}) {
  /** @type {Notation} */
  let notation = isText(bytes) ? "text" : "escaped";
  const area = h("textarea", { name: label, "aria-label": label, rows, readonly, spellcheck: "false", autocapitalize: "off" });
  const problem = h("small", { class: "problem", role: "alert" });
  area.value = write(bytes, notation);
  if (rows === 1) area.onkeydown = submitOnEnter;

  const chooser = select(`Notation of ${label}`, [["text", "Text"], ["escaped", "Escaped"], ["hex", "Hex"]], notation, (next) => {
    try {
      const now = read(area.value, notation);
      if (next === "text" && !isText(now)) throw new Error("Some of these bytes are not text.");
      notation = /** @type {Notation} */ (next);
      area.value = write(now, notation);
      problem.textContent = "";
    } catch (error) {
      chooser.value = notation;
      problem.textContent = messageOf(error);
    }
  });
  const indent = rows > 1 && isJSON(bytes) && button("Indent JSON", () => {
    const now = read(area.value, notation);
    if (!isJSON(now)) throw new Error("This is not JSON.");
    area.value = write(indentJSON(now), notation);
  }, { class: "quiet" });
  const element = h("div", { class: "field" }, h("span", {}, label, h("span", { class: "controls" }, indent, chooser)), area, problem);
  return { element, read: () => read(area.value, notation) };
}

/** @param {KeyboardEvent} event */
function submitOnEnter(event) {
  if (event.key !== "Enter" || event.isComposing || !(event.target instanceof HTMLTextAreaElement)) return;
  event.preventDefault();
  event.target.form?.requestSubmit();
}

/** A form that shows why submitting failed, and keeps what was typed. @param {Child[]} content @param {Child[]} buttons @param {() => unknown} submit */
export function form(content, buttons, submit) {
  const problem = h("p", { class: "problem", role: "alert" });
  const element = h("form", {
    onkeydown: (event) => (event.ctrlKey || event.metaKey) && submitOnEnter(event),
    onsubmit: async (event) => {
      event.preventDefault();
      if (element.ariaBusy) return;
      element.ariaBusy = "true";
      problem.textContent = "";
      try {
        await submit();
      } catch (error) {
        problem.textContent = messageOf(error);
      }
      element.ariaBusy = null;
    },
  }, ...content, problem, h("footer", { class: "controls" }, ...buttons));
  return element;
}

/** @param {string} label */
export const submitButton = (label, tone = "primary") => h("button", { class: tone }, label);

/**
 * Opens a dialog, which closes once its action has succeeded. Without an action it only shows something.
 * @param {string} title @param {Child[]} content @param {{label: string, run: () => unknown, tone?: string}} [action]
 */
export function dialog(title, content, action) {
  const cancel = button(action ? "Cancel" : "Close", () => element.close());
  const body = form(content, [cancel, action && submitButton(action.label, action.tone)], async () => {
    await action?.run();
    element.close();
  });
  /** @type {HTMLDialogElement} */
  const element = h("dialog", { "aria-label": title, onclose: () => element.remove() }, h("h2", {}, title), body);
  document.body.append(element);
  element.showModal();
  /** @type {HTMLElement} */ (element.querySelector("input, textarea:read-write") ?? cancel).focus();
}

/** Asks before what cannot be undone. @param {string} title @param {Child[]} text @param {string} label @param {() => unknown} run */
export const confirm = (title, text, label, run) => dialog(title, [h("p", {}, ...text)], { label, run, tone: "danger" });
