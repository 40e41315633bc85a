// The seats that this tab holds. They last through a reload, and go with the
// tab. They are kept out of the address bar, which people copy to invite others.

import { retryId } from "../common/api.js";

/**
 * @typedef {{link: string, code: string, code_digits: string, code_expires_at: string}} Invite
 * @typedef {{room: string, seat: string, watch: string, as: "person" | "agent", invite?: Invite}} Seat
 * @typedef {{id: string, room?: string}} JoinAttempt
 */

export const roomId = /rm_[\w-]{16}/;

/** @param {string} key */
const load = (key) => JSON.parse(sessionStorage.getItem(key) ?? "null") ?? undefined;

/** @type {(room: string) => Seat | undefined} */
export const seatIn = (room) => load(`seat ${room}`);

/** @param {Seat} seat */
export const keepSeat = (seat) => sessionStorage.setItem(`seat ${seat.room}`, JSON.stringify(seat));

/** @param {string} invite */
const joinKey = (invite) => `join ${invite.toLowerCase().replace(/[^a-z0-9]/g, "")}`;

/** @type {(invite: string) => JoinAttempt | undefined} */
export const earlierJoin = (invite) => load(joinKey(invite));

/**
 * Notes a join before it is sent and again once it has a room. Every attempt
 * with one invite has the same id, so a lost answer does not lose the seat.
 * @param {string} invite
 * @param {string} [room]
 */
export function noteJoin(invite, room) {
  const id = earlierJoin(invite)?.id ?? retryId();
  sessionStorage.setItem(joinKey(invite), JSON.stringify({ id, room }));
  return id;
}

/** @param {string} link with a secret after # */
export const secretOf = (link) => new URL(link).hash.slice(1);
