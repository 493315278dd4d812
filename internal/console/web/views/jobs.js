// The server's background jobs, which walk the keyspace.

/** @import {Command, Reply} from "../api.js" */
import { Api, Refusal } from "../api.js";
import { toText } from "../bytes.js";
import { pause } from "../dom.js";
import { count } from "../format.js";
import { bar } from "../widgets.js";

const longestPollMs = 500;

/**
 * Runs a job to its end, and reports its state as it goes. It is cancelled if the api's signal aborts.
 * @param {Api} api @param {Command} command what follows SORREL @param {(state: Reply) => void} report
 */
export async function runJob(api, command, report) {
  const lasting = new Api(api.login, api.onLoggedOut, new AbortController().signal, api.db);
  const id = (await lasting.run("SORREL", ...command)).text;
  try {
    for (let waitMs = 20; ; waitMs = Math.min(2 * waitMs, longestPollMs)) {
      await pause(waitMs, api.signal);
      const state = await api.run("SORREL", "JOB", id);
      const status = state.get("status").text;
      report(state);
      if (status === "done") return state;
      if (status !== "running") throw new Refusal(toText(state.get("error").text) || `The job was ${status}.`);
    }
  } finally {
    if (api.signal.aborted) await lasting.batch([["SORREL", "CANCEL", id]]);
  }
}

/** @param {Reply} state */
export function jobProgress(state) {
  const [scanned, total] = [state.get("scanned").number, state.get("total").number];
  return state.get("status").text === "running" && bar(scanned / total, `${count(scanned)} of ${count(total)} keys`);
}
