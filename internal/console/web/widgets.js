// The parts that the views share.

/** @import {Bytes} from "./bytes.js" */
/** @import {Attributes, Child} from "./dom.js" */
/** @import {Icon} from "./icons.js" */
import { runsOf } from "./bytes.js";
import { fill, h, refill } from "./dom.js";
import { icon } from "./icons.js";

const toastMs = 4000;

/** Shows the start of some bytes. Escapes have their own colour, so text that looks like one is not taken for one. @param {Bytes} bytes */
export function shown(bytes, limit = 300) {
  if (!bytes) return h("span", { class: "data faint" }, "(empty)");
  while (limit > 1 && /[\x80-\xbf]/.test(bytes.charAt(limit)) && /[\xc2-\xf4][\x80-\xbf]{0,2}$/.test(bytes.slice(0, limit))) limit--;
  const runs = runsOf(bytes.slice(0, limit)).map((run) => (run.escaped ? h("span", { class: "escape" }, run.text) : run.text));
  return h("bdi", { class: "data" }, ...runs, bytes.length > limit && "…");
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {unknown} error */
export const wasAborted = (error) => error instanceof DOMException && error.name === "AbortError";

/** @param {string} message */
export function toast(message, tone = "") {
  const note = h("div", { class: `toast ${tone}` }, message);
  document.querySelector(".toasts")?.replaceChildren(note);
  setTimeout(() => note.remove(), tone ? 2 * toastMs : toastMs);
}

/** A button whose action cannot run twice at once, and reports its failure. @param {Child} label @param {() => unknown} action @param {Attributes} attributes */
export function button(label, action, attributes = {}) {
  const element = h("button", { type: "button", ...attributes, onclick: async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await action();
    } catch (error) {
      if (!wasAborted(error)) toast(messageOf(error), "bad");
    }
    element.ariaBusy = null;
  } }, label);
  return element;
}

/** @param {Icon} name @param {string} label @param {() => unknown} action */
export const iconButton = (name, label, action, disabled = false) =>
  button(icon(name), action, { class: "quiet square", "aria-label": label, title: label, disabled });

/** @param {string} text */
export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);

/** @param {string} title @param {Child} text @param {Child[]} actions */
export const emptyState = (title, text, ...actions) => h("div", { class: "state" }, h("h3", {}, title), text && h("p", {}, text), ...actions);

/** @param {unknown} error @param {() => unknown} [retry] */
export function errorState(error, retry) {
  const message = messageOf(error);
  if (message.startsWith("NOPERM ")) return emptyState("Your user may not see this", message.slice("NOPERM ".length));
  return h("div", { class: "state bad", role: "alert" }, h("h3", {}, "This could not be loaded"), h("p", {}, message), retry && button("Try again", retry));
}

/** Fills an element with what has to be fetched, or with the reason that it could not be. @param {Element} element @param {() => Promise<Child[]>} fetch */
export async function load(element, fetch) {
  if (!element.firstChild) fill(element, h("div", { class: "state pending" }, "Loading…"));
  try {
    refill(element, ...(await fetch()));
  } catch (error) {
    if (!wasAborted(error)) fill(element, errorState(error, () => load(element, fetch)));
  }
}

/** @param {string} title @param {Child[]} controls */
export const heading = (title, ...controls) => h("header", { class: "heading" }, h("h1", {}, title), h("div", { class: "controls" }, ...controls));

/** @param {string} title @param {Child} body @param {Child[]} controls */
export const card = (title, body, ...controls) =>
  h("section", { class: "card" }, h("header", {}, h("h2", {}, title), h("div", { class: "controls" }, ...controls)), body);

/** Each column is a title and its classes: number, grow, actions, or extra for what a narrow screen leaves out. @param {string[][]} columns @param {Child[][]} rows */
export const table = (columns, rows) =>
  h("div", { class: "table" }, h("table", {},
    h("thead", {}, h("tr", {}, ...columns.map(([title, style]) => h("th", { class: style, scope: "col" }, h("span", {}, title))))),
    h("tbody", {}, ...rows.map((row) => h("tr", {}, ...row.map((cell, i) => h("td", { class: columns[i][1] }, cell)))))));

/** @param {(Child[] | false)[]} entries */
export const facts = (entries) =>
  h("dl", { class: "facts" }, ...entries.map((entry) => entry && h("div", {}, h("dt", {}, entry[0]), h("dd", {}, entry[1]))));

/** @param {number} share @param {string} label */
export function bar(share, label) {
  const filled = h("span");
  filled.style.width = `${100 * Math.min(share || 0, 1)}%`;
  return h("div", { class: "bar" }, h("span", { "aria-hidden": "true" }, filled), h("span", {}, label));
}

/** @param {string} label @param {string[][]} options values and their labels @param {string} chosen @param {(value: string) => unknown} choose */
export function select(label, options, chosen, choose) {
  /** @type {HTMLSelectElement} */
  const element = h("select", { "aria-label": label, onchange: () => choose(element.value) },
    ...options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)));
  return element;
}

/** A box that reports its text once typing pauses. @param {string} label @param {(text: string) => unknown} search */
export function searchBox(label, search, value = "") {
  const settleMs = 250;
  let timer = 0;
  const after = (/** @type {number} */ ms) => {
    clearTimeout(timer);
    timer = setTimeout(() => box.isConnected && search(box.value), ms);
  };
  const box = h("input", {
    type: "search", placeholder: label, "aria-label": label, value, spellcheck: "false", autocapitalize: "off",
    oninput: () => after(settleMs), onkeydown: (event) => event.key === "Enter" && after(0),
  });
  return box;
}
