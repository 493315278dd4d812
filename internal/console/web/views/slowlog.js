/** @import {Reply} from "../api.js" */
/** @import {Context} from "../route.js" */
import { h } from "../dom.js";
import { micros, moment } from "../format.js";
import { confirm } from "../forms.js";
import { button, emptyState, heading, load, shown, table } from "../widgets.js";

const listed = 500;
const threshold = "slowlog-log-slower-than";

/** @param {Context} context */
export function slowLog({ api }) {
  const body = h("div", { class: "card" });
  const note = h("span", { class: "faint extra" });
  const clear = button("Clear", () => confirm("Clear the slow log?", ["Its entries go for every user."], "Clear", async () => {
    await api.run("SLOWLOG", "RESET");
    await refresh();
  }), { hidden: true });
  const refresh = () => load(body, async () => {
    const { items } = await api.run("SLOWLOG", "GET", listed);
    const [mayClear, mayAsk] = await api.permits([["SLOWLOG", "RESET"], ["CONFIG", "GET", threshold]]);
    if (mayAsk) {
      const limit = (await api.run("CONFIG", "GET", threshold)).get(threshold).number;
      note.textContent = limit < 0 ? "Turned off" : `Commands of ${micros(limit)} or more`;
    }
    clear.hidden = !mayClear || !items.length;
    return [items.length
      ? table([["Took", "number"], ["Command", "grow"], ["Client", "extra"], ["When", "extra"]], items.map(row))
      : emptyState("No slow commands", `A command appears here if it takes longer than the ${threshold} setting.`)];
  });
  refresh();
  return [heading("Slow log", note, clear, button("Refresh", refresh)), body];
}

/** @param {Reply} entry */
function row({ items: [, time, took, args, address, name] }) {
  const words = args.items.map(({ text }) => (/^$|[ "]/.test(text) ? `"${text}"` : text));
  return [h("strong", {}, micros(took.number)), shown(words.join(" "), 1000), shown(name.text || address.text, 40), moment(1000 * time.number)];
}
