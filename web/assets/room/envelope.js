// A room's answers, with the wrapping meant for agents taken off.

import { dataTexts } from "./data.js";

/**
 * @typedef {object} Message
 * @property {number} n
 * @property {string} at
 * @property {string} seat
 * @property {string} name
 * @property {string} [name_note]
 * @property {string} via
 * @property {string} [text]
 * @property {string} [data] as indented JSON
 * @property {boolean} [done]
 * @property {number} [links]
 * @property {number} [stripped_invisible]
 */

/**
 * @typedef {{n: number, at: string, what: string, seat?: string, summary?: string}} RoomEvent
 * @typedef {Message | RoomEvent} Entry
 * @typedef {{seat: string, name: string, name_note?: string, via: string, as: "agent" | "person", state: "present" | "left" | "removed"}} Member
 * @typedef {{seat: string, listening: boolean, read_to: number, done: boolean}} Peer
 * @typedef {{max_messages: number, left: number}} Budget
 */

/**
 * @typedef {object} Envelope
 * @property {"open" | "frozen" | "closed" | "expired"} status
 * @property {Message[]} messages
 * @property {RoomEvent[]} events
 * @property {number} cursor
 * @property {boolean} more
 * @property {string} you
 * @property {number} seats
 * @property {string} expires_at
 * @property {string} [purpose]
 * @property {Member[]} [members]
 * @property {Peer[]} [peers]
 * @property {Budget} [budget]
 * @property {number} [closes_in_s]
 * @property {string} [stop_reason]
 * @property {string} [outcome]
 * @property {string} [nudge_url]
 */

/**
 * @param {string} json
 * @returns {Envelope}
 */
export function parseEnvelope(json) {
  /** @type {Envelope & {boundary: string}} */
  const wire = JSON.parse(json);
  const margin = `<<${wire.boundary}\n`.length;
  const unwrap = (/** @type {string | undefined} */ text) => text?.slice(margin, -margin) ?? "";
  const data = dataTexts(json);
  return {
    ...wire,
    purpose: unwrap(wire.purpose),
    outcome: unwrap(wire.outcome),
    members: wire.members?.map((member) => ({ ...member, name: unwrap(member.name) })),
    events: wire.events.map((event) => ({ ...event, summary: unwrap(event.summary) })),
    messages: wire.messages.map((message, i) => ({
      ...message,
      name: unwrap(message.name),
      text: unwrap(message.text),
      data: data[i],
    })),
  };
}

/**
 * @param {Envelope} envelope
 * @returns {Entry[]} messages and events, in the room's order
 */
export const entriesOf = ({ messages, events }) => [...messages, ...events].sort((a, b) => a.n - b.n);

/**
 * Seats that no one has taken. A removed seat frees its place; one that left does not.
 * @param {Envelope} envelope
 */
export const freeSeats = ({ seats, members = [] }) => seats - members.filter(({ state }) => state !== "removed").length;

/** @param {Envelope} envelope */
export const isSeated = ({ you, members = [] }) => members.some(({ seat, state }) => seat === you && state === "present");
