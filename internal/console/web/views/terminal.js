// The command line. It outlives its view, so that its output, transaction and subscriptions survive a look elsewhere.

/** @import {Api} from "../api.js" */
/** @import {Manual} from "./terminal_text.js" */
import { decode, Refusal, Reply } from "../api.js";
import { fromText, toText } from "../bytes.js";
import { fill, h, latestOnly } from "../dom.js";
import { confirm } from "../forms.js";
import { button, heading, messageOf, wasAborted } from "../widgets.js";
import { lookUp, manualsOf, replyText } from "./terminal_text.js";

const keptEntries = 1000;
const keptHistory = 200;
const listedCandidates = 12;
const gone = 410;
const listens = /^\s*([ps]?subscribe|monitor)\b/i;
const drastic = /^\s*(flushall|flushdb|shutdown)\b/i;
const secret = /^\s*(auth|hello|migrate|acl\s+setuser|config\s+set\s.*(pass|auth|secret))/i;

/** @param {Api} api */
export function terminal(api) {
  /** @type {Terminal | undefined} */
  let only;
  return () => (only ??= new Terminal(api)).show();
}

class Terminal {
  /** @type {string[]} */
  history = [];
  recalled = 0;
  /** @type {Manual[]} */
  manuals = [];
  db = 0;
  user = "";
  connected = false;
  busy = false;
  queueing = false;
  nextSignal = latestOnly();

  output = h("div", { class: "output", role: "log", tabindex: 0, "aria-label": "Replies" });
  prompt = h("span", { class: "prompt" });
  hint = h("div", { class: "hint" });
  input = h("input", {
    "aria-label": "Command", autocomplete: "off", autocapitalize: "off", spellcheck: "false",
    onkeydown: (event) => this.onKey(event), oninput: () => this.update(),
  });
  stopButton = button("Stop", () => this.stop());

  /** @param {Api} api */
  constructor(api) {
    this.api = api;
    this.print("Type a command, such as PING or SCAN 0. Tab completes its name, and ↑ recalls an earlier one.", "faint");
    this.loadManuals().catch(() => {}); // it works without hints
  }

  async loadManuals() {
    const [allowed] = await this.api.permits([["COMMAND", "DOCS"]]);
    if (allowed) this.manuals = manualsOf(await this.api.run("COMMAND", "DOCS"));
    this.update();
  }

  show() {
    this.update();
    queueMicrotask(() => {
      this.input.focus();
      this.output.scrollTop = this.output.scrollHeight;
    });
    return [heading("Command line", button("Clear", () => fill(this.output))),
      h("div", { class: "card terminal" }, this.output, h("div", { class: "entry" }, this.prompt, this.input, this.stopButton), this.hint)];
  }

  /** @param {string} text */
  print(text, style = "") {
    const { output } = this;
    const atEnd = output.scrollHeight - output.scrollTop - output.clientHeight < 40;
    output.append(h("pre", { class: style }, text));
    while (output.childElementCount > keptEntries) output.firstElementChild?.remove();
    if (atEnd || style === "echo") output.scrollTop = output.scrollHeight;
  }

  update() {
    const otherUser = this.user && this.user !== this.api.login.user ? `${toText(this.user)}@` : "";
    this.prompt.textContent = `${otherUser}db${this.db}${this.queueing ? "(TX)" : ""}>`;
    this.stopButton.hidden = !this.busy;
    const { candidates, named } = lookUp(this.manuals, this.input.value);
    if (this.busy) fill(this.hint, "Waiting for the server. Esc stops.");
    else if (named && !(candidates.length > 0 && !candidates.includes(named.name))) fill(this.hint, h("code", {}, `${named.name} ${named.syntax}`), named.summary);
    else fill(this.hint, h("code", {}, candidates.slice(0, listedCandidates).join("  ")));
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.isComposing) return;
    if (event.key === "Enter") this.submit();
    else if (event.key === "ArrowUp" || event.key === "ArrowDown") this.recall(event.key === "ArrowUp" ? -1 : 1);
    else if (event.key === "Escape" && this.busy) this.stopButton.click();
    else if (event.key !== "Tab" || event.shiftKey || !this.complete()) return;
    event.preventDefault();
    this.update();
  }

  /** @param {number} step */
  recall(step) {
    this.recalled = Math.max(0, Math.min(this.recalled + step, this.history.length));
    this.input.value = this.history[this.recalled] ?? "";
  }

  /** Reports whether there was anything to complete, since Tab otherwise moves on. */
  complete() {
    const { candidates } = lookUp(this.manuals, this.input.value);
    if (!candidates.length) return false;
    let shared = candidates[0];
    while (!candidates.every((name) => name.startsWith(shared))) shared = shared.slice(0, -1);
    this.input.value = candidates.length === 1 ? `${shared} ` : shared;
    return true;
  }

  submit() {
    const line = this.input.value;
    if (this.busy || !line.trim()) return;
    if (drastic.test(line)) confirm("Run this command?", [h("code", {}, line), " cannot be undone."], "Run", () => void this.run(line));
    else this.run(line);
  }

  /** @param {string} line */
  async run(line) {
    const hidden = secret.exec(line);
    if (!hidden && line !== this.history.at(-1)) this.history = [...this.history.slice(1 - keptHistory), line];
    this.recalled = this.history.length;
    this.print(`${this.prompt.textContent} ${hidden ? `${line.trim().split(/\s/)[0]} (hidden)` : line}`, "echo");
    this.input.value = "";
    this.busy = true;
    this.update();
    try {
      await this.exchange(this.api.until(this.nextSignal(), this.db), line);
    } catch (error) {
      if (wasAborted(error)) return;
      if (error instanceof Refusal && error.status === gone) this.forgetConnection();
      this.print(messageOf(error), "bad");
    }
    this.busy = false;
    this.update();
  }

  /** @param {Api} api @param {string} line */
  async exchange(api, line) {
    const answer = await api.post("terminal/run", { text: fromText(line), fresh: !this.connected });
    const reply = new Reply(answer.reply);
    [this.connected, this.db, this.user] = [true, answer.db, answer.user];
    if (/^\s*(exec|discard|reset)\s*$/i.test(line)) this.queueing = false;
    if (/^\s*multi\s*$/i.test(line) && !reply.failed) this.queueing = true;
    this.print(replyText(reply), reply.failed ? "bad" : "");
    while (listens.test(line) && !reply.failed && !this.queueing) {
      const pushes = decode(await api.post("terminal/pushes"));
      for (const push of pushes) this.print(replyText(push));
    }
  }

  forgetConnection() {
    [this.connected, this.queueing, this.user] = [false, false, ""];
  }

  /** Ends a wait or a subscription by closing the connection. */
  async stop() {
    this.nextSignal();
    this.forgetConnection();
    try {
      await this.api.post("terminal/reset");
    } finally {
      this.busy = false;
      this.print("Stopped.", "faint");
      this.update();
      this.input.focus();
    }
  }
}
