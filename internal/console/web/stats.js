// Samples the server once a second while the page is visible, and turns its totals into rates.

/** @import {Api, Reply} from "./api.js" */
import { decode } from "./api.js";
import { pause } from "./dom.js";

const intervalMs = 1000;
const historyMs = 5 * 60_000;
/** Samples further apart than this are not joined. */
export const gapMs = 5 * intervalMs;
// The console's own polling would be most of a quiet server's traffic.
const ownCommands = ["info", "latency|histogram"];

/** The fields of INFO. */
export class Info {
  /** @param {string} text */
  constructor(text) {
    this.fields = new Map(Array.from(text.matchAll(/^([^#:\r\n]+):(.*)$/gm), ([, name, value]) => [name, value]));
  }

  /** @param {string} name */
  text(name) { return this.fields.get(name) ?? ""; }

  /** @param {string} name */
  number(name) { return Number(this.text(name)); }

  /** The fields like "db0:keys=1,expires=0" whose names have a prefix. id is the rest of the name. @param {string} prefix @returns {Record<string, string>[]} */
  rows(prefix) {
    return [...this.fields]
      .filter(([name, value]) => name.startsWith(prefix) && value.includes("="))
      .map(([name, value]) => ({ id: name.slice(prefix.length), ...Object.fromEntries(value.split(",").map((pair) => pair.split("="))) }));
  }
}

/** @typedef {{at: number, info: Info, commands: Map<string, {calls: number, usec: number}>, latencies: Map<number, number>}} Totals */
/** A value that is not known is NaN. @typedef {{at: number, ops: number, p50: number, p99: number, used: number, resident: number, hits: number}} Point */

/** @param {Reply} reply @param {Reply} histograms @returns {Totals} */
function totalsOf(reply, histograms) {
  const info = new Info(reply.text);
  const rows = info.rows("cmdstat_").filter((row) => !ownCommands.includes(row.id));
  const latencies = new Map();
  for (const [name, histogram] of histograms.pairs()) {
    if (ownCommands.includes(name.text)) continue;
    let before = 0;
    for (const [bound, calls] of histogram.get("histogram_usec").pairs()) {
      latencies.set(bound.number, (latencies.get(bound.number) ?? 0) + calls.number - before);
      before = calls.number;
    }
  }
  return { at: Date.now(), info, latencies, commands: new Map(rows.map((row) => [row.id, { calls: Number(row.calls), usec: Number(row.usec) }])) };
}

/** Interpolates within a bucket, each of which starts at half its bound. @param {Totals} old @param {Totals} now @param {number} share */
function percentile(old, now, share) {
  const buckets = [...now.latencies].map(([bound, calls]) => [bound, calls - (old.latencies.get(bound) ?? 0)]).sort((a, b) => a[0] - b[0]);
  let rank = share * buckets.reduce((sum, [, calls]) => sum + calls, 0);
  for (const [bound, calls] of buckets) {
    if (calls > 0 && rank <= calls) return (bound / 2) * (1 + rank / calls);
    rank -= calls;
  }
  return NaN;
}

/** The commands that have run between two samples, the busiest first. @param {Totals} old @param {Totals} now */
function activity(old, now) {
  return [...now.commands]
    .map(([name, { calls, usec }]) => ({ name, calls: calls - (old.commands.get(name)?.calls ?? 0), usec: usec - (old.commands.get(name)?.usec ?? 0) }))
    .filter(({ calls }) => calls > 0)
    .map(({ name, calls, usec }) => ({ name, perSecond: (1000 * calls) / (now.at - old.at), meanMicros: usec / calls }))
    .sort((a, b) => b.perSecond - a.perSecond);
}

/** Dispatches "sample" after each attempt. */
export class Stats extends EventTarget {
  /** @type {Point[]} */
  history = [];
  /** The last few, to steady the list of commands. @type {Totals[]} */
  recent = [];
  /** Why the last attempt failed. @type {unknown} */
  error;
  reachable = true;
  /** Resolves after the first attempt. */
  started = new Promise((resolve) => this.addEventListener("sample", resolve, { once: true }));

  get info() { return this.recent.at(-1)?.info; }

  get busiest() { return this.recent.length > 1 ? activity(this.recent[0], this.recent[this.recent.length - 1]) : []; }

  /** Calls a listener now, and after each sample. @param {() => void} listener @param {AbortSignal} signal */
  follow(listener, signal) {
    this.addEventListener("sample", listener, { signal });
    listener();
  }

  /** @param {Api} api */
  async poll(api) {
    for (; !api.signal.aborted; await pause(intervalMs, api.signal)) {
      if (document.hidden) continue;
      this.error = undefined;
      let answered = false;
      try {
        const [info, histograms] = decode(await api.post("stats"));
        answered = true;
        this.add(totalsOf(info.checked(), histograms));
      } catch (error) {
        this.error = error;
      }
      this.reachable = answered;
      this.dispatchEvent(new Event("sample"));
    }
  }

  /** @param {Totals} now */
  add(now) {
    const old = this.recent.at(-1) ?? now;
    const grown = (/** @type {string} */ name) => now.info.number(name) - old.info.number(name);
    const point = { at: now.at, ops: NaN, p50: NaN, p99: NaN, hits: NaN, used: now.info.number("used_memory"), resident: now.info.number("used_memory_rss") || NaN };
    if (old === now || grown("total_commands_processed") < 0 || now.at - old.at > gapMs) {
      this.recent = [];
    } else {
      point.ops = activity(old, now).reduce((sum, command) => sum + command.perSecond, 0);
      point.p50 = percentile(old, now, 0.5);
      point.p99 = percentile(old, now, 0.99);
      point.hits = grown("keyspace_hits") / (grown("keyspace_hits") + grown("keyspace_misses"));
    }
    this.recent = [...this.recent.slice(-5), now];
    this.history = [...this.history.filter(({ at }) => now.at - at < historyMs), point];
  }
}
