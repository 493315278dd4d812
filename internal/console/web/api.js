// The one way to the server.

/** @import {Bytes} from "./bytes.js" */
import { toText } from "./bytes.js";

/** @typedef {(Bytes | number)[]} Command */
/** @typedef {{token: string, user: Bytes, databases: number, cluster: boolean}} Login */
/** @typedef {[string, Bytes | unknown[], number]} Encoded */

export class Reply {
  /** @param {Encoded} encoded */
  constructor([kind, content, size]) {
    /** RESP3's marker for the type. */
    this.kind = kind;
    /** @type {Bytes} */
    this.text = typeof content === "string" ? content : "";
    /** A map's names and values alternate. @type {Reply[]} */
    this.items = typeof content === "string" ? [] : content.map((item) => new Reply(/** @type {Encoded} */ (item)));
    /** The bytes or items that the server had. */
    this.size = size;
    this.cut = content.length < size;
  }

  get failed() { return this.kind === "-"; }
  get missing() { return this.kind === "_"; }
  get number() { return Number(this.text); }

  /** Throws if this is an error. */
  checked() {
    if (this.failed) throw new Refusal(explained(toText(this.text)));
    return this;
  }

  /** The items, two at a time. */
  pairs() {
    return Array.from({ length: this.items.length >> 1 }, (_, i) => this.items.slice(2 * i, 2 * i + 2));
  }

  /** A map's value, or a null. @param {string} name */
  get(name) {
    return this.pairs().find(([key]) => key.text === name)?.[1] ?? new Reply(["_", "", 0]);
  }
}

/** Rewords what a cluster's node says to a client that follows redirections, which the page cannot. @param {string} error */
function explained(error) {
  const [, slot, node] = /^MOVED (\d+) (.*)/.exec(error) ?? [];
  if (slot) return `This key's slot, ${slot}, is served by ${node}. Use that node's console.`;
  return error.startsWith("CROSSSLOT ") ? "In a cluster both names must be in one slot. Give them the same {tag}." : error;
}

/** An error from the server. Its status is HTTP's, or 0 for an error reply. */
export class Refusal extends Error {
  /** @param {string} message */
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

const unauthorized = 401;

/** @param {string} path @param {object} body @param {string} token @param {AbortSignal} [signal] */
async function post(path, body, token, signal) {
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${token}` };
  const response = await fetch(`api/${path}`, { method: "POST", headers, body: JSON.stringify(body), signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server cannot be reached.");
  });
  const isJSON = response.headers.get("Content-Type") === "application/json";
  if (!response.ok) throw new Refusal(isJSON ? (await response.json()).error : await response.text(), response.status);
  return response.json();
}

/** @param {Bytes} user @param {Bytes} password @returns {Promise<Login>} */
export const logIn = (user, password) => post("login", { user, password }, "");

/** @param {Login} login */
export const logOut = (login) => post("logout", {}, login.token);

/** @param {unknown} error */
export const needsLogin = (error) => error instanceof Refusal && error.status === unauthorized;

/** @param {Encoded[]} encoded */
export const decode = (encoded) => encoded.map((reply) => new Reply(reply));

/** A login's requests, to one database, until a signal ends them. */
export class Api {
  /** @param {Login} login @param {(error: Error) => void} onLoggedOut @param {AbortSignal} signal */
  constructor(login, onLoggedOut, signal, db = 0) {
    this.login = login;
    this.onLoggedOut = onLoggedOut;
    this.signal = signal;
    this.db = db;
  }

  /** @param {AbortSignal} signal */
  until(signal, db = this.db) {
    return new Api(this.login, this.onLoggedOut, AbortSignal.any([this.signal, signal]), db);
  }

  /** @param {string} path @param {object} body */
  async post(path, body = {}) {
    try {
      return await post(path, { db: this.db, ...body }, this.login.token, this.signal);
    } catch (error) {
      if (needsLogin(error) && !this.signal.aborted) this.onLoggedOut(/** @type {Error} */ (error));
      throw error;
    }
  }

  /** Runs commands in order, and returns error replies like any others. @param {Command[]} commands */
  async batch(commands) {
    return decode(await this.post("run", { commands: commands.map(words) }));
  }

  /** @param {Command} command */
  async run(...command) {
    return (await this.batch([command]))[0].checked();
  }

  /**
   * Runs commands as a transaction, provided that a read of a key still gives the same.
   * @param {{key: Bytes, read: Command, gives: Bytes}} condition @param {Command[]} commands
   */
  async provided(condition, commands) {
    const provided = { ...condition, read: words(condition.read) };
    for (const reply of decode(await this.post("run", { commands: commands.map(words), provided }))) reply.checked();
  }

  /** Asks why the user's rules would refuse each command, or "" if they would not. @param {Command[]} commands @returns {Promise<Bytes[]>} */
  refusals(commands) {
    return this.post("refusals", { commands: commands.map(words) });
  }

  /** @param {Command[]} commands */
  async permits(commands) {
    return (await this.refusals(commands)).map((refusal) => !refusal);
  }
}

/** @param {Command} command */
const words = (command) => command.map(String);
