// Pages through keys or elements, so that the browser holds one page however many there are.

/** @import {Api, Command, Reply} from "./api.js" */
/** @import {Child} from "./dom.js" */
import { fill, h, latestOnly } from "./dom.js";
import { count } from "./format.js";
import { button, iconButton, load } from "./widgets.js";

/** Where a page starts. A scan uses all three, since one step of it may fill many pages. @typedef {{at: string, skip: number, step: number}} Position */
/** @template Row @typedef {{rows: Row[], next?: Position}} Page */
/** @typedef {(looked: number) => void} Progress */

export const pageRows = 50;
const maxScanStep = 20_000;
const scanPatienceMs = 1000;

/** @param {string | number} at @returns {Position} */
export const positionAt = (at) => ({ at: String(at), skip: 0, step: 2 * pageRows });

/**
 * Scans until a page is full, in steps that grow while they find little. A slow search gives what it has so far.
 * @param {Api} api @param {(cursor: string) => Command} command @param {number} width the items that make a row
 * @param {Position | undefined} start @param {Progress} progress @returns {Promise<Page<Reply[]>>}
 */
export async function scanPage(api, command, width, start, progress) {
  let { at, skip, step } = start ?? positionAt(0);
  const rows = [];
  for (let looked = 0, due = Date.now() + scanPatienceMs; ; ) {
    if (rows.length > 0 && Date.now() > due) return { rows, next: { at, skip, step } };
    const [cursor, found] = (await api.run(...command(at), "COUNT", step)).items;
    if (found.cut) throw new Error("One step of this scan is too large for the console.");
    for (; skip * width < found.items.length; skip++) {
      if (rows.length === pageRows) return { rows, next: { at, skip, step } };
      rows.push(found.items.slice(skip * width, (skip + 1) * width));
    }
    if (cursor.text === "0") return { rows };
    progress((looked += step));
    [at, skip, step] = [cursor.text, 0, found.items.length < pageRows * width ? Math.min(4 * step, maxScanStep) : step];
  }
}

/** @template Row */
export class Pager {
  /** The starts of the pages up to this one. @type {(Position | undefined)[]} */
  trail = [undefined];
  nextSignal = latestOnly();
  element = h("div", { class: "pager" });

  /**
   * @param {Api} api
   * @param {(api: Api, start: Position | undefined, progress: Progress) => Promise<Page<Row>>} fetch
   * @param {(rows: Row[]) => Child} render
   */
  constructor(api, fetch, render) {
    this.api = api;
    this.fetch = fetch;
    this.render = render;
  }

  restart() {
    this.trail = [undefined];
    return this.reload();
  }

  /** @returns {Promise<void>} */
  reload() {
    return load(this.element, async () => {
      const { rows, next } = await this.fetch(this.api.until(this.nextSignal()), this.trail.at(-1), (looked) => this.showProgress(looked));
      const go = (/** @type {Pager<Row>["trail"]} */ trail) => {
        this.trail = trail;
        return this.reload();
      };
      const first = this.trail.length === 1;
      return [h("div", { class: "rows" }, this.render(rows)), (next || !first) && h("footer", {},
        h("span", { class: "faint" }, `Page ${count(this.trail.length)}`, next && rows.length < pageRows && " · more may follow"),
        iconButton("previous", "Previous page", () => go(this.trail.slice(0, -1)), first),
        iconButton("next", "Next page", () => go([...this.trail, next]), !next))];
    });
  }

  /** @param {number} looked */
  showProgress(looked) {
    if (looked < maxScanStep) return;
    const text = `Looked at about ${count(looked)}`;
    const note = this.element.querySelector(".searching p");
    if (note) note.textContent = text;
    else fill(this.element, h("div", { class: "state searching" }, h("h3", {}, "Searching…"), h("p", {}, text), button("Stop", () => this.stop())));
  }

  stop() {
    this.nextSignal();
    fill(this.element, h("div", { class: "state" }, h("h3", {}, "The search was stopped"), button("Start again", () => this.reload())));
  }
}
