// Elements are only ever made here, from tags and text nodes, so data cannot become markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element @param {Attributes} attributes @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * Makes an element. An attribute like onclick, whose value is a function, is a listener.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {Child[]} children
 */
export const h = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {Child[]} children
 */
export const svg = (tag, attributes = {}, ...children) => build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replaces an element's children. @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/** Like fill, but a control that had the focus passes it to its successor. @param {Element} element @param {Child[]} children */
export function refill(element, ...children) {
  const controls = () => [...element.querySelectorAll("a, button:enabled, input, select, textarea")];
  const nameOf = (/** @type {Element} */ control) => control.getAttribute("aria-label") ?? control.textContent;
  const focused = controls().find((control) => control === document.activeElement);
  const namesakes = () => controls().filter((control) => focused && nameOf(control) === nameOf(focused));
  const place = focused ? namesakes().indexOf(focused) : 0;
  fill(element, ...children);
  const successor = namesakes()[place] ?? namesakes().at(-1);
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/** Resolves after a time, or at once when the signal aborts. @param {number} ms @param {AbortSignal} signal @returns {Promise<void>} */
export function pause(ms, signal) {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, signal.aborted ? 0 : ms);
    signal.addEventListener("abort", end);
  });
}

/** Returns a function that makes a new signal, and aborts the one before. */
export function latestOnly() {
  let controller = new AbortController();
  return () => {
    controller.abort();
    controller = new AbortController();
    return controller.signal;
  };
}
