// The key browser: a searchable list, and the chosen key beside it.

/** @import {Api, Reply} from "../api.js" */
/** @import {Context} from "../route.js" */
/** @import {Position, Progress} from "../pager.js" */
import { searchPattern } from "../bytes.js";
import { fill, h, latestOnly } from "../dom.js";
import { duration } from "../format.js";
import { Pager, scanPage } from "../pager.js";
import { databaseChooser, href, route } from "../route.js";
import { badge, button, emptyState, heading, iconButton, searchBox, select, shown } from "../widgets.js";
import { keyDetail } from "./key.js";
import { createKey, deleteByPattern } from "./key_dialogs.js";
import { isReadOnly } from "./topology.js";
import { typeNames } from "./types.js";

/** @typedef {{name: Reply, type: Reply, ttl: Reply}} Listed */

/** @param {Context} context */
export function keys(context) {
  const { api, stats } = context;
  const filter = { search: route().params.get("search") ?? "", type: "" };
  const link = (/** @type {Record<string, string>} */ params) => href("keys", { ...(filter.search && { search: filter.search }), ...params });
  const pager = new Pager(api, (api, start, progress) => listKeys(api, filter, start, progress), (rows) => rows.length
    ? h("ul", { class: "key-list", onkeydown: moveFocus }, ...rows.map((row) => listItem(row, link({ key: row.name.text }))))
    : filter.search || filter.type
      ? emptyState("No key matches", "Search for part of a name, or use a pattern such as user:*.")
      : emptyState(api.login.cluster ? "This group has no keys" : "This database is empty", "Keys appear here once something writes them."));

  const search = searchBox("Search keys", (text) => {
    filter.search = text;
    const key = route().params.get("key");
    history.replaceState(null, "", link(key === null ? {} : { key }));
    pager.restart();
  }, filter.search);
  search.onkeydown = (event) => void (event.key === "ArrowDown" && pager.element.querySelector("a")?.focus());
  const types = select("Type", [["", "All types"], ...Object.entries(typeNames)], "", (type) => {
    filter.type = type;
    pager.restart();
  });

  const detail = h("section", { class: "card detail", "aria-label": "The chosen key" });
  const browser = h("div", { class: "browser" },
    h("section", { class: "card list", "aria-label": "Keys" },
      h("div", { class: "toolbar" }, search, types, iconButton("refresh", "Refresh the list", () => pager.reload())), pager.element), detail);

  /** Shows a key, or none, after the set of keys has changed. @param {string | null} key */
  const moved = (key) => {
    location.hash = link(key === null ? {} : { key });
    pager.reload();
  };
  const nextSignal = latestOnly();
  const choose = () => {
    const key = route().params.get("key");
    const signal = nextSignal();
    browser.classList.toggle("chosen", key !== null);
    for (const item of pager.element.querySelectorAll("a")) item.ariaCurrent = item.dataset.key === key ? "true" : null;
    fill(detail, h("a", { class: "back", href: link({}) }, "‹ All keys"), key === null
      ? emptyState("Choose a key", "Its value appears here. Press / to search, and ? for the other shortcuts.")
      : keyDetail({ api: api.until(signal), stats }, key, moved));
  };
  addEventListener("hashchange", choose, { signal: api.signal });
  choose();
  pager.restart();

  const actions = h("div", { class: "controls" });
  // A user's rules may allow only some keys, so creating one is offered to whoever may run SET at all.
  api.refusals([["SORREL", "DELETE", "*"], ["SET", "", ""]]).then(async ([deleting, setting]) => (await isReadOnly(stats)) || fill(actions,
    !deleting && button("Delete by pattern", () => deleteByPattern(api, filter.search, () => pager.restart())),
    !setting.endsWith(" command") && button("New key", () => createKey(api, moved), { class: "primary" })), () => {}); // the list shows the same failure
  return [heading("Keys", databaseChooser(context), actions), browser];
}

/** @param {Api} api @param {{search: string, type: string}} filter @param {Position | undefined} start @param {Progress} progress */
async function listKeys(api, { search, type }, start, progress) {
  const options = ["MATCH", searchPattern(search), ...(type ? ["TYPE", type] : [])];
  const { rows, next } = await scanPage(api, (cursor) => ["SCAN", cursor, ...options], 1, start, progress);
  const names = rows.flat();
  // Sorting one page of many would suggest an order that the pages do not have.
  if (!start && !next) names.sort((a, b) => a.text.localeCompare(b.text, "en", { numeric: true }));
  const replies = await api.batch(names.flatMap((name) => [["TYPE", name.text], ["PTTL", name.text]]));
  return { next, rows: names.map((name, i) => ({ name, type: replies[2 * i], ttl: replies[2 * i + 1] })) };
}

/** @param {Listed} key @param {string} target */
function listItem({ name, type, ttl }, target) {
  if (name.cut) return h("li", {}, h("div", {}, shown(name.text), badge("too long")));
  return h("li", {}, h("a", { href: target, "data-key": name.text, "aria-current": name.text === route().params.get("key") && "true" },
    shown(name.text), ttl.number > 0 && h("small", { title: "Time until it expires" }, duration(ttl.number / 1000)), badge(type.failed ? "no access" : type.text)));
}

/** @param {KeyboardEvent} event */
function moveFocus(event) {
  const item = /** @type {Element} */ (event.target).closest("li");
  const neighbour = event.key === "ArrowDown" ? item?.nextElementSibling : event.key === "ArrowUp" && item?.previousElementSibling;
  if (!neighbour) return;
  event.preventDefault();
  neighbour.querySelector("a")?.focus();
}
