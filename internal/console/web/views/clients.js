/** @import {Context} from "../route.js" */
import { fromText } from "../bytes.js";
import { h } from "../dom.js";
import { duration, plural, size } from "../format.js";
import { confirm } from "../forms.js";
import { Pager, pageRows, positionAt } from "../pager.js";
import { badge, button, emptyState, heading, iconButton, load, searchBox, select, shown, table, toast } from "../widgets.js";

/** The fields of a line of CLIENT LIST. @typedef {Record<string, string>} Client */

/** @type {Record<string, string>} */
const flagNames = { b: "blocked", P: "subscriber", x: "in MULTI", O: "monitor", S: "replica", M: "primary", t: "tracking" };

/** @param {string} line @returns {Client} */
const parseClient = (line) => Object.fromEntries(Array.from(line.matchAll(/([^ =]+)=([^ ]*)/g), ([, name, value]) => [name, value]));

/** @param {Context} context */
export function clients({ api }) {
  /** @type {string[]} */
  let lines = [];
  let [search, order, mayKill] = ["", "id", false];

  /** @param {Client} client */
  const kill = (client) => confirm("Disconnect this client?", [shown(client.name || client.addr), " may well connect again."], "Disconnect", async () => {
    toast((await api.run("CLIENT", "KILL", "ID", client.id)).number ? "Disconnected" : "That client has gone, or is this page's own");
    await refresh();
  });
  /** @param {Client} client */
  const row = (client) => [
    h("div", { class: "controls" }, h("div", { class: "lines" }, shown(client.name || client.addr), client.name && h("small", {}, client.addr)),
      ...Array.from(client.flags, (flag) => flagNames[flag] && badge(flagNames[flag]))),
    shown(client.user), client.db, h("code", {}, client.cmd === "NULL" ? "" : client.cmd.replace("|", " ").toUpperCase()),
    duration(Number(client.age)), duration(Number(client.idle)), size(Number(client["tot-mem"])), mayKill && iconButton("leave", "Disconnect", () => kill(client))];
  const columns = [["Client", "grow"], ["User", "extra"], ["DB", "number extra"], ["Last command"], ["Age", "number extra"], ["Idle", "number extra"],
    ["Buffers", "number extra"], ["Actions", "actions"]];
  const pager = new Pager(api, async (_, start) => {
    const found = lines.filter((line) => line.includes(search)).map(parseClient).sort((a, b) => Number(b[order]) - Number(a[order]));
    const end = Number(start?.at ?? 0) + pageRows;
    return { rows: found.slice(end - pageRows, end), next: end < found.length ? positionAt(end) : undefined };
  }, (rows) => (rows.length ? table(columns, rows.map(row)) : emptyState("No client matches", "Search by name, address, user or command.")));

  const toolbar = h("div", { class: "toolbar" },
    searchBox("Search clients", (text) => {
      search = fromText(text);
      pager.restart();
    }),
    select("Order", [["id", "Newest first"], ["age", "Oldest first"], ["idle", "Idlest first"], ["tot-mem", "Largest first"]], order, (field) => {
      order = field;
      pager.restart();
    }));
  const [body, total] = [h("div", { class: "card" }), h("span", { class: "faint" })];
  const refresh = () => load(body, async () => {
    const list = await api.run("CLIENT", "LIST");
    lines = list.text.split("\n").slice(0, -1);
    [mayKill] = await api.permits([["CLIENT", "KILL", "ID", 1]]);
    total.textContent = (list.cut ? "The oldest " : "") + plural(lines.length, "client");
    await pager.reload();
    return [toolbar, pager.element];
  });
  refresh();
  return [heading("Clients", total, button("Refresh", refresh)), body];
}
