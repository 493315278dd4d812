// How each type of collection is paged and changed. collection.js shows them all the same way.

/** @import {Api, Command, Reply} from "../api.js" */
/** @import {Bytes} from "../bytes.js" */
/** @import {Page, Position, Progress} from "../pager.js" */
import { read, searchPattern, write } from "../bytes.js";
import { pageRows, positionAt, scanPage } from "../pager.js";

/** Text that may be only the start of something longer. @typedef {{text: Bytes, cut: boolean}} Cell */
/** A column is edited as bytes, as one line of bytes, as a number, or not at all. @typedef {{name: string, input?: "value" | "name" | "number", initial?: string, hint?: string, fixed?: boolean}} Column */
/** @template {unknown[]} Args @typedef {{needs: string[], run: (api: Api, key: Bytes, ...args: Args) => Promise<unknown>}} Change */
/**
 * @typedef {object} Collection
 * @property {string} noun
 * @property {string} [nouns]
 * @property {string} length the command that counts the elements
 * @property {string} search what the search box does
 * @property {Column[]} columns
 * @property {(key: Bytes) => Command[]} probes a sample of each command that a change needs
 * @property {(api: Api, key: Bytes, search: string, start: Position | undefined, progress: Progress) => Promise<Page<Cell[]>>} page
 * @property {Change<[Bytes[]]>} add
 * @property {Change<[Bytes[], Bytes[]]>} [edit] is given the row as it was, and as it is to be
 * @property {Change<[Bytes[]]>} remove
 */

/** @type {Record<string, string>} */
export const typeNames = { string: "String", hash: "Hash", list: "List", set: "Set", zset: "Sorted set", stream: "Stream" };

/** @param {Promise<Reply>} reply @param {string} otherwise */
async function expectChange(reply, otherwise) {
  if ((await reply).number === 0) throw new Error(otherwise);
}

/** @param {string} command @param {number} width @returns {Collection["page"]} */
const scanning = (command, width) => (api, key, search, start, progress) =>
  scanPage(api, (cursor) => [command, key, cursor, "MATCH", searchPattern(search)], width, start, progress);

/** Reads one element more than a page, to learn whether another follows. @param {number} from @param {(last: number) => Promise<Reply>} range */
async function byRank(from, range) {
  const { items } = await range(from + pageRows);
  return { items: items.slice(0, pageRows), next: items.length > pageRows ? positionAt(from + pageRows) : undefined };
}

/** @type {Collection} */
const hash = {
  noun: "field", length: "HLEN", search: "Search fields",
  columns: [{ name: "Field", input: "name", fixed: true }, { name: "Value", input: "value" }],
  probes: (key) => [["HSETNX", key, "", ""], ["HSETEX", key, "FIELDS", 1, "", ""], ["HDEL", key, ""]],
  page: scanning("HSCAN", 2),
  add: { needs: ["HSETNX"], run: (api, key, row) => expectChange(api.run("HSETNX", key, ...row), "That field exists already.") },
  edit: { needs: ["HSETEX"], run: (api, key, [field], [, value]) =>
    expectChange(api.run("HSETEX", key, "FXX", "KEEPTTL", "FIELDS", 1, field, value), "That field no longer exists.") },
  remove: { needs: ["HDEL"], run: (api, key, [field]) => api.run("HDEL", key, field) },
};

/** Other clients shift a list's indexes, so a change first checks that the element is still there. @param {Bytes} key @param {Bytes[]} row */
const unmoved = (key, [index, element]) => ({ key, read: ["LINDEX", key, index], gives: element });

/** @type {Collection} */
const list = {
  noun: "element", length: "LLEN", search: "Go to an index",
  columns: [{ name: "Index" }, { name: "Element", input: "value" }],
  probes: (key) => [["RPUSH", key, ""], ["LSET", key, 0, ""], ["LREM", key, 1, ""], ["MULTI"]],
  async page(api, key, search, start) {
    if (!/^\d{0,15}$/.test(search)) return { rows: [] };
    const from = Number(start?.at ?? search);
    const { items, next } = await byRank(from, (last) => api.run("LRANGE", key, from, last));
    return { next, rows: items.map((element, i) => [{ text: String(from + i), cut: false }, element]) };
  },
  add: { needs: ["RPUSH"], run: (api, key, [, element]) => api.run("RPUSH", key, element) },
  edit: { needs: ["LSET", "MULTI"], run: (api, key, old, [, element]) => api.provided(unmoved(key, old), [["LSET", key, old[0], element]]) },
  remove: { needs: ["LSET", "LREM", "MULTI"], run(api, key, old) {
    // No command removes by index, so the element is first made unlike any other.
    const mark = `removed-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
    return api.provided(unmoved(key, old), [["LSET", key, old[0], mark], ["LREM", key, 1, mark]]);
  } },
};

/** @type {Collection} */
const set = {
  noun: "member", length: "SCARD", search: "Search members",
  columns: [{ name: "Member", input: "value" }],
  probes: (key) => [["SADD", key, ""], ["SREM", key, ""]],
  page: scanning("SSCAN", 1),
  add: { needs: ["SADD"], run: (api, key, [member]) => expectChange(api.run("SADD", key, member), "That member exists already.") },
  edit: { needs: ["SADD", "SREM"], async run(api, key, old, next) {
    if (old[0] === next[0]) return;
    await set.add.run(api, key, next);
    await set.remove.run(api, key, old);
  } },
  remove: { needs: ["SREM"], run: (api, key, [member]) => api.run("SREM", key, member) },
};

/** @type {Collection} */
const zset = {
  noun: "member", length: "ZCARD", search: "Search members",
  columns: [{ name: "Member", input: "name", fixed: true }, { name: "Score", input: "number", initial: "0" }],
  probes: (key) => [["ZADD", key, 0, ""], ["ZREM", key, ""]],
  async page(api, key, search, start, progress) {
    if (search) return scanning("ZSCAN", 2)(api, key, search, start, progress);
    const from = Number(start?.at ?? 0);
    const { items, next } = await byRank(from, (last) => api.run("ZRANGE", key, from, last, "REV", "WITHSCORES"));
    return { next, rows: items.map((pair) => pair.items) };
  },
  add: { needs: ["ZADD"], run: (api, key, [member, score]) => expectChange(api.run("ZADD", key, "NX", score, member), "That member exists already.") },
  edit: { needs: ["ZADD"], run: (api, key, [member], [, score]) => api.run("ZADD", key, "XX", score, member) },
  remove: { needs: ["ZREM"], run: (api, key, [member]) => api.run("ZREM", key, member) },
};

/** An entry's fields are one text: a line for each, in escaped notation. @param {Reply} fields @returns {Cell} */
function writeFields(fields) {
  const lines = fields.pairs().map(([name, value]) => `${write(name.text, "escaped").replaceAll("=", "\\x3d")}=${write(value.text, "escaped")}`);
  return { text: read(lines.join("\n"), "text"), cut: fields.cut || fields.items.some((item) => item.cut) };
}

/** @param {Bytes} text */
const readFields = (text) => write(text, "text").split("\n").filter(Boolean).flatMap((line) => {
  const at = line.indexOf("=");
  if (at < 0) throw new Error("Write each field as name=value, on a line of its own.");
  return [read(line.slice(0, at), "escaped"), read(line.slice(at + 1), "escaped")];
});

/** @type {Collection} */
const stream = {
  noun: "entry", nouns: "entries", length: "XLEN", search: "Go back to an ID",
  columns: [{ name: "ID", input: "number", initial: "*" }, { name: "Fields", input: "value", hint: "One name=value a line. \\xNN is a byte, and \\\\ a backslash." }],
  probes: (key) => [["XADD", key, "*", "", ""], ["XDEL", key, 0]],
  async page(api, key, search, start) {
    if (!/^(\d+(-\d+)?)?$/.test(search)) return { rows: [] };
    const { items } = await api.run("XREVRANGE", key, start?.at ?? (search || "+"), "-", "COUNT", pageRows + 1);
    const rows = items.slice(0, pageRows).map(({ items: [id, fields] }) => [id, writeFields(fields)]);
    return { rows, next: items[pageRows] && positionAt(items[pageRows].items[0].text) };
  },
  add: { needs: ["XADD"], run: (api, key, [id, fields]) => api.run("XADD", key, id, ...readFields(fields)) },
  remove: { needs: ["XDEL"], run: (api, key, [id]) => api.run("XDEL", key, id) },
};

/** @type {Record<string, Collection | undefined>} */
export const collections = { hash, list, set, zset, stream };
