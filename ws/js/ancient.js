// Ancient's JavaScript client: the routing core and the WebSocket protocol.
// It is one file with no imports, so that a page can load it from the host as it is.

/** @import { Card, Context, Reply, Role, Route, State, Vocabulary } from "./cards.js" */

/** The longest message that the host accepts, in bytes of UTF-8. */
export const MAX_TEXT_BYTES = 64 << 10;

/** An error frame from the host, or this client's `offline`, `disconnected` or `closed`. */
export class AncientError extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.name = "AncientError";
    this.code = code;
  }
}

const HIDDEN = /(?![\n\t\ufe0e\ufe0f])[\p{Cc}\p{DI}\u2028\u2029\ufff9-\ufffb]/gu;

/**
 * Replaces each character that could hide or reorder text with its code point, as the host does.
 * @param {string} text
 */
export function visible(text) {
  return text.replace(HIDDEN, (character) => {
    const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
    return `⟨U+${code.padStart(4, "0")}⟩`;
  });
}

const encoder = new TextEncoder();
const decoder = new TextDecoder();
const AS_JSON = 1;
const EXPLAIN = 2;
const WITH_CONTEXT = 4;

/**
 * @typedef {object} CoreExports
 * @property {WebAssembly.Memory} memory
 * @property {() => void} _initialize
 * @property {(size: number) => number} input
 * @property {() => void} configure
 * @property {(flags: number) => bigint} route
 * @property {(flags: number) => bigint} help
 */

/** The host's own router, run locally. Its answers are previews: the host always routes again. */
export class Core {
  #exports;

  /** @param {CoreExports} exports Use `loadCore`. */
  constructor(exports) {
    this.#exports = exports;
  }

  /** @param {string} text @param {Context} [context] From a session card. @returns {Route} */
  route(text, context) {
    return this.#read(this.#exports.route(AS_JSON | this.#writeMessage(text, context)));
  }

  /**
   * Like `route`, with each step of the decision in `trace`.
   * @param {string} text @param {Context} [context]
   * @returns {Route}
   */
  explain(text, context) {
    return this.#read(this.#exports.route(AS_JSON | EXPLAIN | this.#writeMessage(text, context)));
  }

  /**
   * The whole reply to a message that needs no state, such as a mistyped decision; else null.
   * @param {string} text
   * @returns {Reply | null}
   */
  help(text) {
    return this.#read(this.#exports.help(AS_JSON | this.#writeMessage(text)));
  }

  /** Replaces the installation's phrases and terms. @param {Vocabulary} vocabulary */
  configure(vocabulary) {
    this.#write(Uint8Array.from(messagePack(vocabulary)));
    this.#exports.configure();
  }

  /** @param {string} text @param {Context} [context] @returns {number} The flag that says how it was written. */
  #writeMessage(text, context) {
    if (typeof text !== "string") throw new AncientError("malformed", "The text must be a string.");
    const bytes = encoder.encode(text);
    if (bytes.length > MAX_TEXT_BYTES) throw new AncientError("over_limit", "A message is limited to 64 KiB.");
    this.#write(context ? Uint8Array.from([...messagePack(context), ...messagePack(text)]) : bytes);
    return context ? WITH_CONTEXT : 0;
  }

  /** @param {Uint8Array} bytes */
  #write(bytes) {
    const pointer = this.#exports.input(bytes.length) >>> 0;
    new Uint8Array(this.#exports.memory.buffer).set(bytes, pointer);
  }

  /** @param {bigint} result The pointer in the upper half, the length in the lower. */
  #read(result) {
    const pointer = Number(BigInt.asUintN(32, result >> 32n));
    const length = Number(BigInt.asUintN(32, result));
    if (length === 0) return null;
    return JSON.parse(decoder.decode(new Uint8Array(this.#exports.memory.buffer, pointer, length)));
  }
}

/**
 * Starts the core from its bytes, its address (in Node also a path) or a compiled module.
 * @param {BufferSource | string | URL | WebAssembly.Module} [source] By default, core.wasm beside this file.
 */
export async function loadCore(source = new URL("core.wasm", import.meta.url)) {
  const module = await compile(source);
  const instance = await WebAssembly.instantiate(module, { wasi_snapshot_preview1: emptyWorld(() => exports.memory) });
  /** @type {CoreExports} */
  const exports = /** @type {any} */ (instance.exports);
  exports._initialize();
  return new Core(exports);
}

/** @param {BufferSource | string | URL | WebAssembly.Module} source */
async function compile(source) {
  if (source instanceof ArrayBuffer || ArrayBuffer.isView(source)) {
    return WebAssembly.compile(/** @type {BufferSource} */ (source));
  }
  if (typeof source !== "string" && !(source instanceof URL)) return source;

  const address = String(source);
  const files = globalThis.process?.getBuiltinModule?.("node:fs/promises");
  if (files && !/^https?:/i.test(address)) {
    return WebAssembly.compile(await files.readFile(address.startsWith("file:") ? new URL(address) : address));
  }
  const response = await fetch(address);
  if (!response.ok) throw new AncientError("unavailable", `${address} answered ${response.status}.`);
  return WebAssembly.compile(await response.arrayBuffer());
}

/**
 * The WASI that Go's runtime needs to start: no files, arguments, real clock or randomness.
 * @param {() => WebAssembly.Memory} memory
 * @returns {WebAssembly.ModuleImports}
 */
function emptyWorld(memory) {
  const BAD_DESCRIPTOR = 8;
  const view = () => new DataView(memory().buffer);
  let nanoseconds = 0n;
  /** @param {number} count @param {number} size */
  const none = (count, size) => {
    view().setUint32(count, 0);
    view().setUint32(size, 0);
    return 0;
  };
  /** @type {Record<string, (...args: number[]) => number>} */
  const calls = {
    args_sizes_get: none,
    environ_sizes_get: none,
    args_get: () => 0,
    environ_get: () => 0,
    random_get: () => 0,
    sched_yield: () => 0,
    poll_oneoff: () => 0,
    clock_time_get(_clock, _precision, result) {
      view().setBigUint64(result, (nanoseconds += 1_000_000n), true);
      return 0;
    },
    proc_exit(status) {
      throw new AncientError("internal", `The core stopped with status ${status}.`);
    },
  };
  return new Proxy(calls, { get: (_, name) => calls[String(name)] ?? (() => BAD_DESCRIPTOR) });
}

/**
 * Encodes what a vocabulary and a context are made of: maps, arrays, strings, booleans and 32-bit integers.
 * @param {unknown} value
 * @returns {Generator<number>}
 */
function* messagePack(value) {
  /** @param {number} tag @param {number} size */
  const head = (tag, size) => [tag, size >>> 24, (size >>> 16) & 255, (size >>> 8) & 255, size & 255];
  if (typeof value === "boolean") {
    yield value ? 0xc3 : 0xc2;
  } else if (typeof value === "number" && value === (value | 0)) {
    yield* head(0xd2, value);
  } else if (typeof value === "string") {
    const bytes = encoder.encode(value);
    yield* head(0xdb, bytes.length);
    yield* bytes;
  } else if (Array.isArray(value)) {
    yield* head(0xdd, value.length);
    for (const item of value) yield* messagePack(item);
  } else if (value && typeof value === "object") {
    const entries = Object.entries(value).filter(([, item]) => item != null);
    yield* head(0xdf, entries.length);
    for (const item of entries.flat()) yield* messagePack(item);
  } else {
    throw new AncientError("malformed", `The core cannot be given ${value}.`);
  }
}

/** @param {string | URL} host @param {string} name */
function endpoint(host, name) {
  const url = new URL(host);
  url.pathname = url.pathname.replace(/\/(ws\/?)?$/, "") + "/" + name;
  url.search = url.hash = "";
  return url;
}

/**
 * Trades a single-use sign-in or pairing code for this device's own token.
 * @param {string | URL} url The host's address.
 * @param {string} code
 * @param {string} device A name that the operator will recognise.
 * @returns {Promise<string>}
 */
export async function pair(url, code, device) {
  const response = await fetch(endpoint(url, "pair"), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ code, device }),
  }).catch(() => {
    throw new AncientError("offline", "The host cannot be reached.");
  });
  const answer = await response.json().catch(() => ({}));
  if (answer.token) return answer.token;
  throw new AncientError(answer.code ?? "internal", answer.message ?? `The host answered ${response.status}.`);
}

/**
 * @typedef {{ seq: number, now: number, principal: string, role: Role, channel: string }} Welcome
 *
 * @typedef {"connecting" | "online" | "offline" | "refused" | "closed"} ConnectionState
 * `offline` is retried; `refused` and `closed` are final.
 *
 * @typedef {object} Options
 * @property {string | URL} url The host's address, such as `http://127.0.0.1:7427`.
 * @property {string} token
 * @property {string} [channel] The conversation to join; `main` by default.
 * @property {string} [name] The name of this kind of client, for the topology.
 * @property {number} [since] An earlier client's `seq`, to get the events after it.
 * @property {number} [backlog] How far back in the log to resume at most; no limit by default.
 * @property {number} [deadline] A request that takes longer than this to reach the host does nothing; 10,000 ms by default.
 * @property {string} [timeZone] An IANA name, for days and times in questions and answers.
 * @property {(card: Card, seq: number) => void} [onEvent] Each change, once, in order. Live progress has seq 0.
 * @property {(state: ConnectionState, error?: AncientError) => void} [onState]
 * @property {new (url: string, protocol: string) => any} [WebSocket] For a runtime that has none.
 *
 * @typedef {object} Invocation
 * @property {string} [capability]
 * @property {Record<string, unknown>} [params]
 * @property {{ capability: string, params?: Record<string, unknown> }[]} [steps] In place of `capability`.
 * @property {string} [objective]
 * @property {string} [key] The same key returns the same action, which makes a retry safe.
 *
 * @typedef {object} InboxFilter
 * @property {string} [search]
 * @property {string} [requester]
 * @property {string} [capability]
 * @property {State} [state]
 * @property {boolean} [group] Adds the totals by requester to the queue card.
 * @property {boolean} [brief] Leaves out the reviews.
 *
 * @typedef {"search" | "target" | "capability" | "requester" | "decider" | "outcome" | "from" | "until"} HistoryField
 * @typedef {{ [field in HistoryField | "cursor"]?: string } & { changes?: boolean, limit?: number }} HistoryQuery
 *
 * @typedef {object} Pending
 * @property {() => void} send
 * @property {(reply: Reply) => void} resolve
 * @property {(error: AncientError) => void} reject
 * @property {(text: string) => void} [onDelta]
 */

const FINAL_CODES = ["unauthorized", "revoked", "forbidden", "malformed"];
// A late read does no harm, and a late cancel is better than none.
const TIME_LIMITED = [
  "ask",
  "invoke",
  "decide",
  "decline",
  "execute",
  "undo",
  "revoke",
  "submit_draft",
  "discard_draft",
];
const PATIENCE_MS = 10_000;
const IDLE_MS = 10_000;
// A large frame gets time to cross a slow uplink, on top of the deadline.
const SLOWEST_BYTES_PER_MS = 20;
const RETRY_MS = { first: 250, longest: 10_000 };

/**
 * A connection that comes back by itself and resumes its events. No request is ever sent twice
 * or kept for a later connection, and the host refuses one that a stalled link delivers late.
 */
export class Client {
  /** @type {ConnectionState} */
  state = "connecting";
  /** Who the host says this is. @type {Welcome | undefined} */
  welcome;
  /** The last event delivered: keep it, and pass it as `since` after a restart. @type {number | undefined} */
  seq;

  #options;
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Map<string, Pending>} */
  #pending = new Map();
  #lastId = 0;
  #failures = 0;
  /** The next retry, the next ping, or the deadline for a sign of life. @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #awaitingLife = false;
  /** The host's clock less `performance.now()`. Latency and sleep only make it too small, which is the safe side. */
  #clockOffset = 0;

  /** @param {Options} options */
  constructor(options) {
    this.#options = options;
    this.seq = options.since;
    this.#open();
  }

  /** @param {string} text @param {{ cursor?: string, onDelta?: (text: string) => void }} [options] */
  ask(text, { cursor, onDelta } = {}) {
    return this.#request({ type: "ask", text, cursor }, onDelta);
  }

  /** @param {Invocation} invocation */
  invoke(invocation) {
    return this.#request({ ...invocation, type: "invoke" });
  }

  /**
   * @param {string} binding A review's `approve_binding` or `decline_binding`.
   * @param {{ run?: boolean, reason?: string }} [options] `run` also runs what it approves; `reason` goes with a decline.
   */
  decide(binding, { run, reason } = {}) {
    return this.#request({ type: "decide", binding, run, reason });
  }

  /** @param {string[]} reviews Up to 1,000 ids. @param {string} [reason] */
  decline(reviews, reason) {
    return this.#request({ type: "decline", reviews, reason });
  }

  /** @param {string} action */
  execute(action) {
    return this.#request({ type: "execute", action });
  }

  /** @param {string} action @param {{ full?: boolean }} [options] `full` adds the review of an action that has ended. */
  status(action, { full } = {}) {
    return this.#request({ type: "status", action, full });
  }

  /** Opens the review of an action's inverse. @param {string} action */
  undo(action) {
    return this.#request({ type: "undo", action });
  }

  /** @param {string} action */
  cancel(action) {
    return this.#request({ type: "cancel", action });
  }

  catalog() {
    return this.#request({ type: "catalog" });
  }

  /**
   * A queue card, then up to 50 open actions with their reviews.
   * @param {string} [cursor] @param {InboxFilter} [filter]
   */
  inbox(cursor, filter) {
    return this.#request({ ...filter, type: "inbox", cursor });
  }

  /** @param {HistoryQuery} [query] */
  history(query) {
    return this.#request({ ...query, type: "history" });
  }

  /** @param {string} [cursor] */
  timeline(cursor) {
    return this.#request({ type: "timeline", cursor });
  }

  /** @param {string} [objective] */
  openDraft(objective) {
    return this.#request({ type: "open_draft", objective });
  }

  draft() {
    return this.#request({ type: "draft" });
  }

  submitDraft() {
    return this.#request({ type: "submit_draft" });
  }

  discardDraft() {
    return this.#request({ type: "discard_draft" });
  }

  devices() {
    return this.#request({ type: "devices" });
  }

  /** @param {string} name A token's, from the devices card. */
  revoke(name) {
    return this.#request({ type: "revoke", name });
  }

  /** @param {string} checkpoint One that was kept from an earlier reply. */
  consistency(checkpoint) {
    return this.#request({ type: "consistency", checkpoint });
  }

  health() {
    return this.#request({ type: "health" });
  }

  session() {
    return this.#request({ type: "session" });
  }

  ping() {
    return this.#request({ type: "ping" });
  }

  /** Retries now if offline, else tests the link: call it when a device wakes or changes network. */
  check() {
    if (this.state === "offline" && !this.#socket) {
      this.#open();
    } else if (this.state === "online" && !this.#awaitingLife) {
      this.#expectLife();
      this.ping().catch(() => {}); // any answer will do, and none drops the link
    }
  }

  /** Gives up the link and opens another: call it when the device says that its network is gone. */
  reconnect() {
    if (this.state === "online") this.#drop("offline", unreachable());
  }

  close() {
    this.#drop("closed", new AncientError("closed", "The client was closed."));
  }

  /**
   * @param {{ type: string } & Record<string, unknown>} fields
   * @param {(text: string) => void} [onDelta]
   * @returns {Promise<Reply>}
   */
  async #request(fields, onDelta) {
    if (this.state !== "online" && this.state !== "connecting") {
      throw new AncientError(this.state === "offline" ? "offline" : "closed", "Not connected: nothing was sent.");
    }
    const id = String(++this.#lastId);
    const frame = JSON.stringify({ ...fields, id });
    // The wait for the first connection counts against the deadline.
    const due = performance.now() + (this.#options.deadline ?? PATIENCE_MS) + frame.length / SLOWEST_BYTES_PER_MS;
    const send = () => {
      const notAfter = Math.floor(this.#clockOffset + due);
      this.#socket?.send(TIME_LIMITED.includes(fields.type) ? `${frame.slice(0, -1)},"not_after":${notAfter}}` : frame);
    };
    if (this.state === "online") send();
    return new Promise((resolve, reject) => this.#pending.set(id, { send, resolve, reject, onDelta }));
  }

  #open() {
    const { url, token, channel = "main", name = "js", onEvent, WebSocket = globalThis.WebSocket } = this.#options;
    if (!WebSocket) {
      throw new AncientError(
        "unavailable",
        "No WebSocket here: run node --experimental-websocket, or pass one as an option.",
      );
    }
    /** @type {WebSocket} */
    const socket = new WebSocket(endpoint(url, "ws").href.replace(/^http/, "ws"), "ancient.v1.json");
    this.#socket = socket;
    this.#expectLife();

    const [events, time_zone] = [Boolean(onEvent), this.#options.timeZone];
    const hello = { type: "hello", token, channel, client: name, since: this.seq, events, time_zone };
    const lost = () => socket === this.#socket && this.#drop("offline", unreachable());
    socket.addEventListener("open", () => socket.send(JSON.stringify(hello)));
    socket.addEventListener("message", ({ data }) => socket === this.#socket && this.#receive(JSON.parse(data)));
    socket.addEventListener("error", lost);
    socket.addEventListener("close", lost);
  }

  #expectLife() {
    this.#stopTimer();
    this.#awaitingLife = true;
    this.#timer = setTimeout(() => this.#drop("offline", unreachable()), PATIENCE_MS);
  }

  #stopTimer() {
    clearTimeout(this.#timer);
    this.#awaitingLife = false;
  }

  /** @param {any} frame */
  #receive(frame) {
    this.#stopTimer();
    this.#timer = setTimeout(() => this.check(), IDLE_MS);
    if (frame.now) this.#clockOffset = frame.now - performance.now();
    const request = this.#pending.get(frame.id);
    switch (frame.type) {
      case "welcome":
        return this.#greet(frame);
      case "event":
        this.seq = frame.seq;
        return this.#options.onEvent?.(frame.card, frame.seq);
      case "progress":
        return this.#options.onEvent?.(frame.card, 0);
      case "delta":
        return request?.onDelta?.(frame.text);
      case "reply":
        this.#pending.delete(frame.id);
        return request?.resolve(frame);
      case "error":
        this.#pending.delete(frame.id);
        return this.#fail(new AncientError(frame.code, frame.message), request);
    }
  }

  /** @param {Welcome} welcome */
  #greet(welcome) {
    const oldest = welcome.seq - (this.#options.backlog ?? Infinity);
    if (this.seq !== undefined && this.seq < oldest) {
      // Half the allowance is left for what happens while the new connection opens.
      this.seq = Math.ceil((oldest + welcome.seq) / 2);
      this.#hangUp();
      return this.#open();
    }
    // A host that was restored from a backup has a shorter log than the one last seen.
    this.seq = Math.min(this.seq ?? welcome.seq, welcome.seq);
    this.welcome = welcome;
    this.#failures = 0;
    for (const { send } of this.#pending.values()) send();
    this.#enter("online");
  }

  /** @param {AncientError} error @param {Pending} [request] */
  #fail(error, request) {
    request?.reject(error);
    if (error.code === "too_late") this.check(); // its ping sets the clock again
    const lostToken = error.code === "revoked" || error.code === "unauthorized";
    if (lostToken || (this.state !== "online" && FINAL_CODES.includes(error.code))) this.#drop("refused", error);
    else if (!request) this.#drop("offline", error);
  }

  /** @param {"offline" | "refused" | "closed"} state @param {AncientError} error */
  #drop(state, error) {
    this.#hangUp();
    const unanswered = this.state === "online" && state === "offline";
    const doubt = `${error.message} The request may or may not have arrived.`;
    for (const { reject } of this.#pending.values())
      reject(unanswered ? new AncientError("disconnected", doubt) : error);
    this.#pending.clear();
    if (state === "offline") {
      const delay = Math.min(RETRY_MS.first * 2 ** this.#failures++, RETRY_MS.longest);
      this.#timer = setTimeout(() => this.#open(), delay * (0.5 + Math.random() / 2));
    }
    this.#enter(state, error);
  }

  #hangUp() {
    const socket = this.#socket;
    this.#socket = undefined;
    this.#stopTimer();
    socket?.close();
  }

  /** @param {ConnectionState} state @param {AncientError} [error] */
  #enter(state, error) {
    this.state = state;
    this.#options.onState?.(state, error);
  }
}

function unreachable() {
  return new AncientError("offline", "The host cannot be reached.");
}
