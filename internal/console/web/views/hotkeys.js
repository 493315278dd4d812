// The keys that take the most time and traffic, from HOTKEYS.

/** @import {Reply} from "../api.js" */
/** @import {Context} from "../route.js" */
import { h, pause } from "../dom.js";
import { duration, micros, moment, size } from "../format.js";
import { keyLink } from "../route.js";
import { badge, bar, button, card, emptyState, heading, load, select, table } from "../widgets.js";

const listed = 15;
const pollMs = 1000;

/** @param {Context} context */
export function hotKeys({ api }) {
  const body = h("div", { class: "stack" });
  const seconds = select("How long to record", [10, 60, 600].map((n) => [String(n), `For ${duration(n)}`]), "10", () => {});
  let recording = false;
  const refresh = () => load(body, async () => {
    const [report] = (await api.run("HOTKEYS", "GET")).items;
    recording = report?.get("tracking-active").number === 1;
    toggle.textContent = recording ? "Stop" : "Record";
    seconds.disabled = recording;
    return report ? describe(report, recording) : [h("div", { class: "card" },
      emptyState("Nothing has been recorded", "Record for a while to see which keys take the most time and traffic. It costs nothing until you do."))];
  });
  const toggle = button("Record", async () => {
    await api.run("HOTKEYS", ...(recording ? ["STOP"] : ["START", "METRICS", 2, "CPU", "NET", "COUNT", listed, "DURATION", seconds.value]));
    await refresh();
  }, { class: "primary" });
  const follow = async () => {
    for (await refresh(); !api.signal.aborted; await pause(pollMs, api.signal)) if (recording) await refresh();
  };
  follow();
  return [heading("Hot keys", seconds, toggle), body];
}

/** @param {Reply} report @param {boolean} recording */
function describe(report, recording) {
  /** @param {string} title @param {string} field @param {(n: number) => string} format */
  const ranking = (title, field, format) => {
    const keys = report.get(field).pairs();
    return card(title, keys.length
      ? table([["Key", "name"], ["Total", "grow"]], keys.map(([key, weight]) => [keyLink(key.text), bar(weight.number / keys[0][1].number, format(weight.number))]))
      : emptyState("No keys", "No command on a key has been measured."));
  };
  const span = `${duration(report.get("collection-duration-ms").number / 1000)} from ${moment(report.get("collection-start-time-unix-ms").number)}, in all databases`;
  return [h("p", { class: "controls faint" }, recording ? badge("Recording", "good") : badge("Finished"), span),
    h("div", { class: "columns" }, ranking("By time", "by-cpu-time-us", micros), ranking("By traffic", "by-net-bytes", size))];
}
