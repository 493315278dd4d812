// One key: its facts, what can be done to the whole of it, and its value.

/** @import {Bytes} from "../bytes.js" */
/** @import {Context} from "../route.js" */
import { h } from "../dom.js";
import { duration, moment, plural, size } from "../format.js";
import { confirm } from "../forms.js";
import { badge, button, emptyState, iconButton, load, shown, toast } from "../widgets.js";
import { collectionEditor } from "./collection.js";
import { editExpiry, renameKey } from "./key_dialogs.js";
import { stringEditor } from "./string.js";
import { isReadOnly } from "./topology.js";
import { collections, typeNames } from "./types.js";

/** @param {Context} context @param {Bytes} key @param {(key: Bytes | null) => void} moved is told of its new name, or that it is gone */
export function keyDetail({ api, stats }, key, moved) {
  const element = h("div", { class: "key" });
  const reload = () => load(element, async () => {
    const type = (await api.run("TYPE", key)).text;
    if (type === "none") return [emptyState("This key does not exist", "It may have expired, or been deleted.")];
    const collection = collections[type];
    const probes = [["UNLINK", key], ["RENAMENX", key, key], ["EXPIRE", key, 1], ["SET", key, ""], ...(collection?.probes(key) ?? [])];
    const allowed = (await isReadOnly(stats)) ? [] : await api.permits(probes);
    const may = (/** @type {string} */ name) => allowed[probes.findIndex((probe) => probe[0] === name)] ?? false;

    const summary = h("div", { class: "summary" });
    const describe = () => load(summary, async () => {
      const [length, ttl, bytes] = await api.batch([[collection?.length ?? "STRLEN", key], ["PTTL", key], ["MEMORY", "USAGE", key]]);
      if (ttl.number === -2) moved(null); // its last element has gone
      return [badge(typeNames[type] ?? type, "good"), !allowed.includes(true) && badge("Read-only"),
        !length.failed && h("span", {}, plural(length.number, collection?.noun ?? "byte", collection?.nouns)),
        !bytes.failed && h("span", {}, `${size(bytes.number)} of memory`),
        ttl.number >= 0
          ? h("span", { title: moment(Date.now() + ttl.number) }, `Expires in ${duration(Math.round(ttl.number / 1000))}`)
          : !ttl.failed && h("span", {}, "No expiry")];
    });
    const remove = () => confirm("Delete this key?", [shown(key), " will be gone for good."], "Delete", async () => {
      await api.run("UNLINK", key);
      toast("The key was deleted");
      moved(null);
    });
    const actions = h("div", { class: "controls" },
      may("EXPIRE") && button("Expiry", () => editExpiry(api, key, describe)),
      may("RENAMENX") && button("Rename", () => renameKey(api, key, moved)),
      may("UNLINK") && button("Delete", remove, { class: "risky" }),
      iconButton("refresh", "Refresh the key", reload));
    const [value] = await Promise.all([
      collection ? collectionEditor(api, key, collection, may, describe) : stringEditor(api, key, may("SET"), describe), describe()]);
    return [h("header", {}, h("h2", {}, shown(key, 1000)), actions, summary), value];
  });
  reload();
  return element;
}
