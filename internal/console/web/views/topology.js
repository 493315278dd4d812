// The server's place among others, from INFO replication.

/** @import {Info, Stats} from "../stats.js" */
import { h } from "../dom.js";
import { count, duration, size } from "../format.js";
import { badge, card, facts, table } from "../widgets.js";

/** @param {Info} info */
export function roleOf(info) {
  if (info.text("group_state")) return `In a group: ${info.text("group_state")}`;
  if (info.text("role") === "slave") return "Replica";
  return info.number("connected_slaves") ? "Primary" : "Standalone";
}

/** Whether the role rules out writes, as it does by default on a copy. @param {Stats} stats */
export async function isReadOnly(stats) {
  await stats.started;
  return stats.info?.text("role") === "slave" && stats.info.text("slave_read_only") !== "0";
}

/** @param {Info} info */
export function topology(info) {
  if (info.text("group_state")) return group(info);
  const replicas = info.rows("slave");
  const follows = info.text("role") === "slave";
  return (follows || replicas.length > 0) && card("Replication", h("div", {}, follows && primary(info), replicas.length > 0 &&
    table([["Replica", "grow"], ["State"], ["Behind", "number"], ["Heard from", "number extra"]], replicas.map((replica) => [
      h("code", {}, `${replica.ip}:${replica.port}`), badge(replica.state, replica.state === "online" ? "good" : ""),
      size(Math.max(info.number("master_repl_offset") - Number(replica.offset), 0)), `${duration(Number(replica.lag))} ago`]))));
}

/** @param {Info} info */
function primary(info) {
  const up = info.text("master_link_status") === "up";
  return facts([
    ["Primary", h("code", {}, `${info.text("master_host")}:${info.text("master_port")}`)],
    ["Link", up ? badge("Up", "good") : info.number("master_sync_in_progress") ? badge("Copying") : badge("Down", "bad")],
    up && ["Heard from", `${duration(info.number("master_last_io_seconds_ago"))} ago`],
    info.fields.has("master_link_error") && ["Last problem", info.text("master_link_error")],
    ["Offset", count(info.number("slave_repl_offset"))],
  ]);
}

/** @param {Info} info */
function group(info) {
  const leads = info.text("group_state") === "leader"; // only the leader knows how far the others are
  const rows = info.rows("group_member").map((member) => [
    h("code", {}, member.client || member.address),
    member.client && member.client === info.text("group_leader") ? "Leader" : member.voter === "1" ? "Voter" : "Learner",
    member.reachable === "1" ? badge("Reachable", "good") : badge("Unreachable", "bad"),
    leads ? count(Math.max(info.number("group_committed_index") - Number(member.stored), 0)) : "–"]);
  return card("Group", table([["Member", "grow"], ["Role"], ["Link"], ["Entries behind", "number extra"]], rows),
    h("span", { class: "faint" }, `Term ${info.text("group_term")}, index ${count(info.number("group_committed_index"))}`));
}
