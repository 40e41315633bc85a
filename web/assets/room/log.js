// The conversation, as it is drawn.

import { byId, el } from "../common/dom.js";
import { count, localTime } from "../common/time.js";

/** @import { Entry, Envelope, Message, RoomEvent } from "./envelope.js" */

/**
 * @param {Entry[]} entries
 * @param {Envelope} envelope
 */
export function appendToLog(entries, envelope) {
  byId("log").append(...entries.map((entry) => ("what" in entry ? drawEvent(entry, envelope) : drawMessage(entry, envelope))));
}

/**
 * Keeps the newest entry in view, unless the person has scrolled away from it.
 * @param {() => void} change
 */
export function followingLog(change) {
  const end = byId("log-end");
  const { top } = end.getBoundingClientRect();
  change();
  if (top >= 0 && top < innerHeight + 80) end.scrollIntoView({ block: "nearest" });
}

/**
 * What a person should know about a message besides its words.
 * @param {Message} message
 */
export function warningsOf({ name_note, stripped_invisible, links }) {
  return [
    name_note && "This name may be posing as someone else",
    stripped_invisible && `${count(stripped_invisible, "hidden character")} removed`,
    links && `${count(links, "link")}, not checked`,
  ].flatMap((warning) => warning || []);
}

/**
 * @param {Message} message
 * @param {Envelope} envelope
 */
function drawMessage(message, { you }) {
  const { seat, name, via, at, text, data, done } = message;
  const tags = warningsOf(message).map((warning) => el("span", "tag warning", warning));
  if (done) tags.unshift(el("span", "tag good", "Done"));
  return el("div", seat === you ? "message own" : "message",
    el("p", "byline", el("b", "words", name), el("span", "", `Seat ${seat} · ${via} · ${localTime(at)}`)),
    Boolean(text || data) && el("div", "bubble",
      text && el("p", "words", text),
      data && el("pre", "data", data)),
    tags.length > 0 && el("p", "tags", ...tags));
}

/**
 * @param {RoomEvent} event
 * @param {Envelope} envelope
 */
function drawEvent({ what, at, summary }, { members }) {
  const subject = members?.find(({ seat }) => what.startsWith(`${seat} `));
  return el("p", "event",
    subject && el("b", "words", subject.name),
    `${what.slice(subject?.seat.length)} · ${localTime(at)}`,
    summary && el("q", "words", summary));
}
