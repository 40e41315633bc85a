// Messages on their way. Each is stored with its id before it is sent, and sent
// again under that id until the server answers, so none is lost or posted twice.

import { call, retryId } from "../common/api.js";
import { Refusal } from "../common/refusal.js";
import { forget, load, save } from "../common/storage.js";
import { backoffMs } from "../common/waiting.js";
import { keyOf } from "./seats.js";

/** @import { Attachment } from "./envelope.js" */
/** @typedef {{text: string, done: boolean, files: Attachment[]}} Draft */
/** @typedef {Draft & {id: string}} Outgoing */

export class Outbox {
  /** @type {Refusal | undefined} why the first message has not gone yet */
  trouble;
  #sending = false;
  #failures = 0;
  #retry = 0;
  #key;
  #feed;
  #listener;

  /**
   * @param {import("./feed.js").Feed} feed
   * @param {{onChange: () => void, onRefused: (draft: Draft, refusal: Refusal) => void}} listener
   */
  constructor(feed, listener) {
    this.#key = keyOf("outbox", feed.side);
    this.#feed = feed;
    this.#listener = listener;
    addEventListener("online", () => this.flush());
  }

  /**
   * Read afresh each time, since another tab may share it.
   * @returns {Outgoing[]}
   */
  get waiting() {
    return load(this.#key) ?? [];
  }

  /** @param {Draft} draft */
  add(draft) {
    save(this.#key, [...this.waiting, { ...draft, id: retryId() }]);
    this.#listener.onChange();
    this.flush();
  }

  /** Sends what is waiting, in order, and stops at the first message that must wait longer. */
  async flush() {
    if (this.#sending) return;
    clearTimeout(this.#retry);
    this.#sending = true;
    try {
      for (let goOn = true; goOn && this.waiting.length > 0 && this.#feed.side.seat; ) {
        goOn = await this.#send(this.waiting[0]);
        this.#listener.onChange();
      }
    } finally {
      this.#sending = false;
    }
  }

  /**
   * @param {Outgoing} message
   * @returns {Promise<boolean>} whether the message has left the outbox
   */
  async #send(message) {
    const { id, text, done, files } = message;
    const body = { id, text, done, files: files.length > 0 ? files.map((file) => file.id) : undefined };
    try {
      await call("POST", `${this.#feed.path}/messages`, { secret: this.#feed.side.seat, body });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (!error.final) return this.#tryLater(error);
      // With no seat there is nowhere to put it back, so it stays on show here.
      if (error.code === "room_ended" || error.code === "invalid_seat") return false;
      this.#listener.onRefused(message, error);
    }
    this.trouble = undefined;
    this.#failures = 0;
    const rest = this.waiting.filter((other) => other.id !== id);
    if (rest.length > 0) save(this.#key, rest);
    else forget(this.#key);
    this.#feed.refresh();
    return true;
  }

  /** @param {Refusal} refusal */
  #tryLater(refusal) {
    this.trouble = refusal;
    this.#retry = setTimeout(() => this.flush(), Math.max(backoffMs(this.#failures++), refusal.retryAfter * 1000));
    return false;
  }
}
