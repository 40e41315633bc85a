// A room followed live: the part that the watch page and the chat page share.

import { call } from "../common/api.js";
import { byId, el, fill, setText, show } from "../common/dom.js";
import { showDeadEnd, showOnly, showStatus } from "../common/page.js";
import { Poll } from "../common/poll.js";
import { duration } from "../common/time.js";
import { enableControls, showBudget } from "./controls.js";
import { entriesOf, parseEnvelope } from "./envelope.js";
import { appendToLog, followingLog } from "./log.js";
import { showMembers } from "./members.js";
import { endings, frozen, standingOf } from "./standing.js";

/** @import { Refusal } from "../common/refusal.js" */
/** @import { Envelope } from "./envelope.js" */

export class LiveRoom {
  /** @type {import("./transcript.js").Transcript} */
  transcript = { purpose: "", entries: [], outcome: "" };
  #cursor = 0;
  #seat;
  #onChange;
  #poll;

  /**
   * @param {{room: string, watch: string, seat?: string}} access the room's id and secrets
   * @param {(envelope?: Envelope) => void} onChange given nothing once the room has ended
   */
  constructor({ room, watch, seat }, onChange) {
    this.path = `/v1/rooms/${room}`;
    this.watch = watch;
    this.#seat = seat;
    this.#onChange = onChange;
    showOnly("loading");
    setText("role", seat ? "You are chatting in" : "You are watching");
    enableControls(this);
    this.#poll = new Poll({
      read: (signal, mayWait) => this.#read(signal, mayWait),
      onRefused: (refusal) => this.#refused(refusal),
      paceMs: 400,
      whileHidden: true, // a close erases whatever this page has not yet fetched
    });
  }

  refresh() {
    this.#poll.refresh();
  }

  /** @param {string} [receipt] of this person's own report */
  freeze(receipt) {
    this.#poll.stop();
    this.transcript = { purpose: "", entries: [], outcome: "" };
    showDeadEnd(frozen.label, receipt ? `${frozen.text} Your report's id is ${receipt}.` : frozen.text);
  }

  /**
   * @param {AbortSignal} signal
   * @param {boolean} mayWait
   */
  async #read(signal, mayWait) {
    // A seat's read marks messages as read, which is untrue of a hidden tab.
    const secret = (!document.hidden && this.#seat) || this.watch;
    // Presence wakes no one, so it is only as fresh as the wait is short.
    const wait = !mayWait ? 0 : document.hidden ? 25 : 5;
    const path = `${this.path}/messages?history=true&after=${this.#cursor}&wait=${wait}`;
    const envelope = await call("GET", path, { secret, signal, parse: parseEnvelope });

    const { status, outcome, cursor } = envelope;
    if (status === "frozen") this.freeze();
    else if (status !== "open") followingLog(() => this.#end(endings[status], outcome));
    else if (cursor > this.#cursor) followingLog(() => this.#show(envelope));
    else this.#show(envelope);
    return envelope.more ? "more" : "caught up";
  }

  /** @param {Envelope} envelope */
  #show(envelope) {
    const { purpose = "", closes_in_s } = envelope;
    const added = entriesOf(envelope);
    this.#cursor = envelope.cursor;
    this.transcript.purpose = purpose;
    this.transcript.entries.push(...added);
    const { entries } = this.transcript;

    showOnly("room");
    setText("purpose", purpose);
    setText("time-left", closes_in_s ? `${duration(closes_in_s)} left` : "");
    setText("standing", standingOf(envelope, entries.some((entry) => !("what" in entry))));
    appendToLog(added, envelope);
    showMembers(envelope, entries);
    showBudget(envelope.budget);
    this.#onChange(envelope);
  }

  /** @param {Refusal} refusal */
  #refused({ code, message }) {
    if (code === "room_ended") this.#end(endings.ended);
    else if (code === "invalid_seat" && !byId("room").hidden) this.#end(endings.removed);
    else showDeadEnd("This link does not work", message);
  }

  /**
   * @param {{label: string, text: string}} ending
   * @param {string} outcome
   */
  #end({ label, text }, outcome = "") {
    this.#poll.stop();
    this.transcript.outcome = outcome;
    if (byId("room").hidden) return showDeadEnd("This room has ended", outcome ? `${text} Its outcome: “${outcome}”` : text);

    document.querySelector("dialog")?.close();
    showStatus(label, "");
    byId("room").classList.add("ended");
    for (const id of ["stop", "report", "while-open"]) show(id, false);
    for (const id of ["role", "time-left", "trouble"]) setText(id, "");
    fill(byId("standing"),
      outcome && el("p", "outcome", el("span", "eyebrow", "Outcome"), el("span", "words", outcome)),
      el("p", "", `${text} What you see here lasts until you leave this page; download the transcript to keep it.`));
    this.#onChange();
  }
}
