// The slot map, as this node describes it to clients.

/** @import {Reply} from "../api.js" */
/** @import {Context} from "../route.js" */
/** @import {Info} from "../stats.js" */
import { toText } from "../bytes.js";
import { fill, h, pause, svg } from "../dom.js";
import { count, percent, plural } from "../format.js";
import { badge, card, facts, heading, load, table } from "../widgets.js";

const slotCount = 16384;
const refreshMs = 1000;
const listedRanges = 6;

/** @typedef {{id: string, address: string, leads: boolean, failed: boolean}} Member */
/** A range is its first slot and its last. @typedef {{name: string, colour: string, ranges: number[][], nodes: Member[]}} Group */
/** @typedef {{from?: Group, to?: Group, ranges: number[][]}} Move */

/** @param {Context} context */
export function cluster({ api, stats }) {
  const [version, body] = [h("span", { class: "faint" }), h("div", { class: "stack" })];
  let drawn = "";
  const refresh = async () => {
    await stats.started;
    const [shards, self] = (await api.batch([["CLUSTER", "SHARDS"], ["CLUSTER", "MYID"]])).map((reply) => reply.checked());
    const groups = groupsOf(shards);
    const moves = stats.info ? movesOf(stats.info, groups) : [];
    fill(version, stats.info && `Version ${stats.info.text("cluster_current_epoch")} of the map`);
    // Drawing the same again would take away a selection or a tooltip.
    const state = JSON.stringify([groups, moves]);
    if (state === drawn && body.querySelector(".slots")) return [...body.children];
    drawn = state;
    return [summary(groups, moves), card("Slots", strip(groups, moves)), moves.length > 0 && moveTable(moves), groupTable(groups, self.text)];
  };
  (async () => {
    for (; !api.signal.aborted; await pause(refreshMs, api.signal)) {
      if (!document.hidden && !(getSelection()?.toString() && body.firstChild)) await load(body, refresh);
    }
  })();
  return [heading("Cluster", version), body];
}

/** @param {Reply} shards @returns {Group[]} */
function groupsOf(shards) {
  const goldenAngle = 137.5; // keeps neighbours apart, however many there are
  const byAddress = (/** @type {string} */ a, /** @type {string} */ b) => a.localeCompare(b, "en", { numeric: true });
  return shards.items
    .map((shard) => ({
      ranges: shard.get("slots").pairs().map((range) => range.map((slot) => slot.number)),
      nodes: shard.get("nodes").items.map(memberOf).sort((a, b) => byAddress(a.address, b.address)),
    }))
    .map((group) => ({ ...group, name: group.nodes[0]?.address ?? "" }))
    .sort((a, b) => byAddress(a.name, b.name))
    .map((group, i) => ({ ...group, colour: `oklch(0.68 0.11 ${(155 + i * goldenAngle) % 360})` }));
}

/** @param {Reply} node @returns {Member} */
function memberOf(node) {
  const host = toText(node.get("hostname").text || node.get("ip").text);
  return {
    id: node.get("id").text, address: `${host.includes(":") ? `[${host}]` : host}:${node.get("port").number || node.get("tls-port").number}`,
    leads: node.get("role").text === "master", failed: node.get("health").text !== "online",
  };
}

/** @param {Info} info @param {Group[]} groups @returns {Move[]} */
function movesOf(info, groups) {
  const groupOf = (/** @type {string} */ node) => groups.find((group) => group.nodes.some(({ id }) => id === node));
  return info.rows("cluster_move").map((row) => ({
    from: groupOf(row.from), to: groupOf(row.to),
    ranges: row.ranges.split(";").map((range) => range.split("-").map(Number)).map(([first, last = first]) => [first, last]),
  }));
}

/** @param {{ranges: number[][]}[]} holders */
const slotsIn = (...holders) => holders.flatMap(({ ranges }) => ranges).reduce((sum, [first, last]) => sum + last - first + 1, 0);

/** @param {number[]} range */
const rangeText = ([first, last]) => (first === last ? `${first}` : `${first}–${last}`);

/** @param {number[][]} ranges */
const rangeList = (ranges) => h("span", { class: "faint" }, ranges.slice(0, listedRanges).map(rangeText).join(", "),
  ranges.length > listedRanges && ` and ${count(ranges.length - listedRanges)} more`);

/** @param {Group} group */
const isLed = (group) => group.nodes.some((node) => node.leads && !node.failed);

/** @param {Group[]} groups @param {Move[]} moves */
function summary(groups, moves) {
  const nodes = groups.flatMap((group) => group.nodes);
  const [served, failed, unled] = [slotsIn(...groups.filter(isLed)), nodes.filter((node) => node.failed).length, groups.filter((group) => !isLed(group)).length];
  const tile = (/** @type {string} */ name, /** @type {number} */ value, /** @type {string} */ note, bad = false) =>
    [name, h("span", {}, h("strong", {}, count(value)), h("small", { class: bad && "problem" }, note))];
  return h("div", { class: "card tiles" }, facts([
    tile("Slots served", served, `of ${count(slotCount)}`, served < slotCount),
    tile("Groups", groups.length, unled ? `${count(unled)} with no leader` : "each with a leader", unled > 0),
    tile("Nodes", nodes.length, failed ? `${count(failed)} not answering` : "all answering", failed > 0),
    tile("Slots to move", slotsIn(...moves), moves.length ? `in ${plural(moves.length, "move")}` : "no moves"),
  ]));
}

/** Each slot has its owner's colour, and below it that of the group that it is moving to. @param {Group[]} groups @param {Move[]} moves */
function strip(groups, moves) {
  const blocks = (/** @type {number[][]} */ ranges, /** @type {Group | undefined} */ group, y = 0, height = 0, verb = "") => ranges.map((range) =>
    svg("rect", { x: range[0], width: range[1] - range[0] + 1, y, height, fill: group?.colour }, svg("title", {}, `${rangeText(range)} ${verb} ${group?.name}`)));
  return h("div", { class: "slots" },
    svg("svg", { viewBox: `0 0 ${slotCount} 10`, preserveAspectRatio: "none", role: "img", "aria-label": "The slots, coloured by group" },
      ...groups.flatMap((group) => blocks(group.ranges, group, 0, 10, "in")),
      ...moves.flatMap((move) => blocks(move.ranges, move.to, 7, 3, "moving to"))),
    h("div", { class: "times" }, ...[0, 4096, 8192, 12288, slotCount - 1].map((slot) => h("small", {}, String(slot)))));
}

/** @param {Group | undefined} group */
const swatch = (group) => svg("svg", { class: "swatch", viewBox: "0 0 1 1", "aria-hidden": "true" }, svg("rect", { width: 1, height: 1, fill: group?.colour }));

/** @param {Move[]} moves */
function moveTable(moves) {
  const named = (/** @type {Group | undefined} */ group) => h("span", { class: "controls" }, swatch(group), h("code", {}, group?.name ?? "?"));
  return card("Moves under way", table([["From", "nodes"], ["To", "nodes"], ["Slots", "number"], ["Ranges", "grow extra"]],
    moves.map((move) => [named(move.from), named(move.to), count(slotsIn(move)), rangeList(move.ranges)])));
}

/** @param {Group[]} groups @param {string} self */
function groupTable(groups, self) {
  const line = (/** @type {Member} */ node) => h("span", { class: "controls" }, h("code", {}, node.address),
    node.failed ? badge("Not answering", "bad") : node.leads && badge("Leader", "good"), node.id === self && badge("This node"));
  return card("Groups", table([["Colour", "actions colour"], ["Nodes", "nodes"], ["Slots", "number"], ["Share", "number extra"], ["Ranges", "grow extra"]],
    groups.map((group) => [swatch(group), h("div", { class: "lines" }, ...group.nodes.map(line)), count(slotsIn(group)),
      percent(slotsIn(group) / slotCount), rangeList(group.ranges)])));
}
