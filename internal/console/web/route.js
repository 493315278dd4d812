// The place in the console is in the address's fragment, so that links and the Back button work.

/** @import {Api} from "./api.js" */
/** @import {Bytes} from "./bytes.js" */
/** @import {Stats} from "./stats.js" */
import { h } from "./dom.js";
import { plural } from "./format.js";
import { select, shown } from "./widgets.js";

/** What a view is given. The api's signal aborts when the view is left. @typedef {{api: Api, stats: Stats}} Context */

export function route() {
  const [, view = "", query = ""] = /^#\/([^?]*)\??(.*)/.exec(location.hash) ?? [];
  const params = new URLSearchParams(query);
  return { view, params, db: Number(params.get("db")) || 0 };
}

/** A link to a view, in the same database unless params says otherwise. @param {string} view @param {Record<string, string>} params */
export function href(view, params = {}) {
  const query = new URLSearchParams({ db: String(route().db), ...params });
  if (query.get("db") === "0") query.delete("db");
  return `#/${view}${query.size ? "?" : ""}${query}`;
}

/** @param {Bytes} key */
export const keyLink = (key) => h("a", { href: href("keys", { key }) }, shown(key));

/** @param {Context} context */
export function databaseChooser({ api, stats }) {
  const alwaysListed = 16;
  if (api.login.cluster) return h("a", { href: href("cluster"), title: "The other groups have the other keys" }, "This group's slots only");
  const chooser = select("Database", [], "", (db) => (location.hash = href(route().view, { db })));
  stats.follow(() => {
    if (chooser === document.activeElement) return;
    const keys = new Map(stats.info?.rows("db").map((row) => [Number(row.id), Number(row.keys)]));
    const listed = new Set([...Array(Math.min(api.login.databases, alwaysListed)).keys(), ...keys.keys(), api.db]);
    chooser.replaceChildren(...[...listed].map((db) =>
      h("option", { value: db, selected: db === api.db }, `db${db}`, keys.has(db) && ` · ${plural(keys.get(db) ?? 0, "key")}`)));
  }, api.signal);
  return chooser;
}
