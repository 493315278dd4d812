// The frame around the views: navigation, shortcuts, the theme and the state of the connection.

/** @import {Api} from "./api.js" */
/** @import {Icon} from "./icons.js" */
/** @import {Context} from "./route.js" */
import { fill, h, latestOnly } from "./dom.js";
import { dialog } from "./forms.js";
import { icon } from "./icons.js";
import { href, route } from "./route.js";
import { Stats } from "./stats.js";
import { clients } from "./views/clients.js";
import { cluster } from "./views/cluster.js";
import { hotKeys } from "./views/hotkeys.js";
import { keys } from "./views/keys.js";
import { memory } from "./views/memory.js";
import { overview } from "./views/overview.js";
import { slowLog } from "./views/slowlog.js";
import { terminal } from "./views/terminal.js";
import { roleOf } from "./views/topology.js";
import { facts, iconButton, messageOf, shown } from "./widgets.js";

const storedTheme = "sorrel-theme";

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(storedTheme) ?? "";
}

/** Switches between the system's theme and the other one. */
function toggleTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  if ((localStorage.getItem(storedTheme) ?? system) === system) localStorage.setItem(storedTheme, system === "dark" ? "light" : "dark");
  else localStorage.removeItem(storedTheme);
  applyTheme();
}

export const brand = () => h("div", { class: "brand" }, h("img", { src: "leaf.svg", alt: "", width: 26, height: 26 }), "Sorrel");

/** @param {number} views */
function showShortcuts(views) {
  const shortcuts = [[`1 – ${views}`, "Go to a view"], ["/", "Search"], ["↑ ↓", "Move through keys or earlier commands"], ["← →", "Move along a chart"],
    ["Ctrl Enter", "Save"], ["Esc", "Close a dialog, leave a box, or stop a command"], ["?", "Show this list"]];
  dialog("Keyboard shortcuts", [facts(shortcuts.map(([key, effect]) => [effect, h("kbd", {}, key)]))]);
}

/** @param {KeyboardEvent} event @param {HTMLAnchorElement[]} links @param {HTMLElement} main */
function onShortcut(event, links, main) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
  if (event.target instanceof Element && event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") main.focus();
    return;
  }
  const link = links[Number(event.key) - 1];
  if (link) link.click();
  else if (event.key === "/") main.querySelector("input")?.focus();
  else if (event.key === "?") showShortcuts(links.length);
  else return;
  event.preventDefault();
}

/** Shows the console until the api's signal aborts. @param {Api} api @param {() => void} logOut */
export function shell(api, logOut) {
  const { signal } = api;
  const stats = new Stats();
  /** @type {{name: string, title: string, icon: Icon, render: (context: Context) => Node[]}[]} */
  const views = [
    { name: "", title: "Overview", icon: "overview", render: overview },
    { name: "keys", title: "Keys", icon: "keys", render: keys },
    { name: "memory", title: "Memory", icon: "memory", render: memory },
    { name: "hot", title: "Hot keys", icon: "hot", render: hotKeys },
    { name: "slow", title: "Slow log", icon: "slow", render: slowLog },
    { name: "clients", title: "Clients", icon: "clients", render: clients },
    { name: "terminal", title: "Command line", icon: "terminal", render: terminal(api) },
    ...(api.login.cluster ? [{ name: "cluster", title: "Cluster", icon: /** @type {Icon} */ ("cluster"), render: cluster }] : []),
  ];
  const links = views.map((view) => h("a", { "aria-label": view.title }, icon(view.icon), h("span", {}, view.title)));
  const main = h("main", { tabindex: -1 });
  const status = h("div", { class: "status" });
  const banner = h("div", { class: "banner", role: "alert" });
  fill(document.body, h("div", { class: "shell" },
    h("aside", {}, brand(), status, h("nav", { "aria-label": "Views" }, ...links),
      h("div", { class: "account" }, shown(api.login.user), iconButton("theme", "Switch the theme", toggleTheme), iconButton("leave", "Log out", logOut))),
    h("div", { class: "page" }, banner, main)), h("div", { class: "toasts", role: "status" }));

  const nextSignal = latestOnly();
  let showing = "";
  const navigate = () => {
    const { view: name, db } = route();
    const view = views.find((view) => view.name === name) ?? views[0];
    if (showing === `${view.name} ${db}`) return;
    showing = `${view.name} ${db}`;
    links.forEach((link, i) => {
      link.href = href(views[i].name);
      link.ariaCurrent = views[i] === view ? "page" : null;
    });
    document.title = `${view.title} · ${location.host} · Sorrel`;
    for (const open of document.querySelectorAll("dialog")) open.close();
    document.querySelector(".toast")?.remove();
    main.focus({ preventScroll: true });
    fill(main, ...view.render({ api: api.until(nextSignal(), db), stats }));
  };
  addEventListener("hashchange", navigate, { signal });
  addEventListener("keydown", (event) => onShortcut(event, links, main), { signal });
  navigate();

  stats.follow(() => {
    const warning = stats.reachable ? "" : `${messageOf(stats.error)} Trying again…`;
    if (banner.textContent !== warning) banner.textContent = warning;
    fill(status, h("span", { class: stats.reachable ? "dot" : "dot bad" }), !stats.reachable ? "Offline" : stats.info ? roleOf(stats.info) : "Connected");
  }, signal);
  stats.poll(api);
}
