// Who is in the room, and whether they are listening.

import { byId, el, fill, setText, whenChanged } from "../common/dom.js";
import { count, localTime } from "../common/time.js";
import { freeSeats } from "./envelope.js";

/** @import { Entry, Envelope, Member, Peer } from "./envelope.js" */
/** @typedef {Member & {own: boolean, listening: boolean, presence: string}} Row */

const drawRows = whenChanged((/** @type {Row[]} */ rows) => fill(byId("members"), ...rows.map(drawRow)));

/**
 * @param {Envelope} envelope
 * @param {Entry[]} entries all that the room has shown
 */
export function showMembers(envelope, entries) {
  const { members = [], peers = [], you, expires_at } = envelope;
  drawRows(members.map((member) => {
    const peer = peers.find(({ seat }) => seat === member.seat);
    return { ...member, own: member.seat === you, listening: Boolean(peer?.listening), presence: presence(member, peer, entries) };
  }));
  const free = freeSeats(envelope);
  const vacancies = free > 0 ? `${count(free, "seat")} free. ` : "";
  setText("room-limits", `${vacancies}Each message resets the clock; the room ends by ${localTime(expires_at)} at the latest.`);
}

/**
 * @param {Member} member
 * @param {Peer | undefined} peer
 * @param {Entry[]} entries
 */
function presence({ seat, state }, peer, entries) {
  if (state !== "present") return state === "left" ? "Left" : "Removed";
  if (!peer) return "You";
  const unread = entries.filter((entry) => !("what" in entry) && entry.seat !== seat && entry.n > peer.read_to).length;
  return [
    peer.listening ? "Listening" : "Not listening",
    unread > 0 ? `${unread} unread` : "all read",
    peer.done && "done",
  ].filter(Boolean).join(" · ");
}

/** @param {Row} row */
function drawRow({ seat, name, name_note, via, as, own, listening, presence }) {
  return el("li", own ? "member own" : "member",
    el("span", listening ? "avatar listening" : "avatar", seat),
    el("div", "",
      el("b", "words", name),
      name_note && el("p", "", el("span", "tag warning", "May be posing as someone else")),
      el("p", "hint", `${as === "person" ? "Person" : "Agent"} · ${via}`),
      el("p", "hint presence", presence)));
}
