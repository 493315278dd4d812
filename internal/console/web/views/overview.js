/** @import {Context} from "../route.js" */
/** @import {Info, Stats} from "../stats.js" */
import { Chart, roundBytesTop, roundTop } from "../chart.js";
import { fill, h } from "../dom.js";
import { compact, count, duration, micros, moment, percent, size } from "../format.js";
import { badge, bar, card, emptyState, errorState, facts, heading, table } from "../widgets.js";
import { topology } from "./topology.js";

const listedCommands = 6;

/** @param {Context} context */
export function overview({ api, stats }) {
  const charts = [
    new Chart({ title: "Throughput", format: compact, top: roundTop, idle: "Measuring…",
      series: [{ name: "commands a second", of: (point) => point.ops }] }),
    new Chart({ title: "Time in a command", format: micros, top: roundTop, idle: "No commands to time",
      series: [{ name: "p99", of: (point) => point.p99 }, { name: "median", of: (point) => point.p50 }] }),
    new Chart({ title: "Memory", format: size, top: roundBytesTop, idle: "",
      series: [{ name: "used", of: (point) => point.used }, { name: "resident", of: (point) => point.resident }] }),
    new Chart({ title: "Hit ratio", format: percent, top: () => 1, idle: "No reads",
      series: [{ name: "of reads find their key", of: (point) => point.hits }] }),
  ];
  const [version, alerts, summary, details] = [h("span", { class: "faint" }), h("div", { class: "stack" }), h("div", { class: "card tiles" }), h("div", { class: "columns" })];
  const live = h("div", { class: "stack" }, alerts, summary, h("div", { class: "columns" }, ...charts.map((chart) => chart.element)), details);
  const body = h("div");
  stats.follow(() => {
    const { info, error } = stats;
    if (!info || (error && stats.reachable)) return fill(body, Boolean(error) && h("div", { class: "card" }, errorState(error)));
    if (!live.isConnected) fill(body, live);
    fill(version, `Sorrel ${info.text("sorrel_version")} · up ${duration(info.number("uptime_in_seconds"))}`);
    fill(alerts, ...warnings(info).map((text) => h("p", { class: "notice" }, text)));
    fill(summary, tiles(info));
    for (const chart of charts) chart.draw(stats.history);
    if (!getSelection()?.containsNode(details, true)) fill(details, busiest(stats), persistence(info), topology(info));
  }, api.signal);
  return [heading("Overview", version), body];
}

/** @param {Info} info */
function warnings(info) {
  const limit = info.number("maxmemory");
  return [
    info.number("loading") && `The data is being loaded: ${info.text("loading_loaded_perc")}% so far.`,
    info.text("aof_last_write_status") === "err" && "The journal cannot be written, so writes are refused. The server's log says why.",
    info.text("rdb_last_bgsave_status") === "err" && "The last snapshot failed. The server's log says why.",
    info.text("group_state") === "leaderless" && "The group has no leader, so it takes no writes.",
    info.number("group_voters_reachable") < info.number("group_voters") &&
      `This node reaches ${info.text("group_voters_reachable")} of the group's ${info.text("group_voters")} voters.`,
    !info.text("group_state") && info.text("master_link_status") === "down" && "The link to the primary is down, so this copy may be stale.",
    limit && info.number("used_memory") > 0.95 * limit && info.text("maxmemory_policy") === "noeviction" &&
      "Memory is at its limit and nothing may be evicted, so writes that need more are refused.",
  ].filter((warning) => typeof warning === "string");
}

/** @param {Info} info */
function tiles(info) {
  const sum = (/** @type {string} */ field) => info.rows("db").reduce((total, row) => total + Number(row[field]), 0);
  const limit = info.number("maxmemory");
  const tile = (/** @type {string} */ name, /** @type {string} */ value, /** @type {string} */ note) =>
    [name, h("span", {}, h("strong", {}, value), h("small", {}, note))];
  return facts([
    tile("Keys", count(sum("keys")), `${count(sum("expires"))} with an expiry`),
    tile("Clients", count(info.number("connected_clients")), `${count(info.number("blocked_clients"))} blocked`),
    tile("Memory limit", limit ? size(limit) : "None", limit ? `${percent(info.number("used_memory") / limit)} used` : "maxmemory is 0"),
    tile("Evicted keys", count(info.number("evicted_keys")), info.text("maxmemory_policy")),
  ]);
}

/** @param {Stats} stats */
function busiest(stats) {
  const commands = stats.busiest.slice(0, listedCommands);
  return card("Busiest commands", commands.length
    ? table([["Command"], ["Calls a second", "grow"], ["Mean", "number"]], commands.map(({ name, perSecond, meanMicros }) =>
      [h("code", {}, name.replace("|", " ").toUpperCase()), bar(perSecond / commands[0].perSecond, compact(perSecond)), micros(meanMicros)]))
    : emptyState("All quiet", "No client has sent a command in the last few seconds."));
}

/** @param {Info} info */
function persistence(info) {
  const journalling = info.number("aof_enabled") > 0;
  const saving = info.number("rdb_bgsave_in_progress") || info.number("aof_rewrite_in_progress");
  const syncs = info.number("aof_syncs");
  return card("Persistence", facts([
    ["Journal", !journalling ? badge("Off") : info.text("aof_last_write_status") === "ok" ? badge("On", "good") : badge("Failing", "bad")],
    journalling && ["Snapshot and journal", size(info.number("aof_current_size"))],
    journalling && ["Not yet synced", size(info.number("aof_buffer_length"))],
    syncs > 0 && ["Syncs", `${count(syncs)}, of ${micros(info.number("aof_sync_usec") / syncs)} on average`],
    ["Last snapshot or start", saving ? "Being saved now" : moment(1000 * info.number("rdb_last_save_time"))],
    ["Changes since then", count(info.number("rdb_changes_since_last_save"))],
  ]));
}
