// The way into a room: check an invite, then hand it on or join. Only a click joins.

import { call } from "../common/api.js";
import { byId, inputById, setText, show } from "../common/dom.js";
import { attempt, onSubmit } from "../common/forms.js";
import { findSecret } from "../common/page.js";
import { Refusal } from "../common/refusal.js";
import { goTo, linkTo } from "../common/storage.js";
import { duration } from "../common/time.js";
import { keepingOf } from "./members.js";
import { addressOf, comparable, finishJoin, joinIsUnfinished, keepSide, sideJoinedWith, sideThatMade, startJoin, watchSecret } from "./seats.js";

/**
 * @typedef {object} Peeked
 * @property {"live" | "used" | "invalid" | "ended"} state
 * @property {"code_timed_out" | "room_ended"} [reason]
 * @property {number} minutes_left
 * @property {number} life_hours
 * @property {number} idle_minutes
 * @property {number} keep_hours
 */

const linkSecret = /iv_[A-Z2-7]{26}/i;

/** @param {string} [fromLink] the invite, if the address holds one */
export function openDoor(fromLink) {
  const form = byId("check");
  const code = inputById("code");
  const checkCode = async () => {
    // An app on a home screen has no address bar, so this is where a watch link is pasted.
    const watch = findSecret(code.value, watchSecret);
    if (watch) goTo(`/w#${watch}`);
    else await check(bareInvite(code.value));
  };
  onSubmit(form, checkCode);
  show("check");
  if (!fromLink) return;
  code.value = fromLink;
  attempt(form, checkCode);
}

/**
 * Keeps only what the server matches on. The result goes into a sentence in the
 * person's own voice, to which the author of a link must not be able to add.
 * @param {string} typed
 */
function bareInvite(typed) {
  const secret = findSecret(typed, linkSecret);
  if (secret) return `iv_${secret.slice(3).toUpperCase()}`;
  if (findSecret(typed, /iv_|\/j#?$/)) throw new Error("This link is incomplete: its end is missing. Ask for it again, and copy all of it.");
  const code = typed.slice(typed.lastIndexOf("#") + 1).normalize("NFKC").match(/[a-z\p{Nd}]+/giu)?.join("-");
  if (!code) throw new Error("Type the code that you were given, or paste the link.");
  return code;
}

/** @param {string} invite */
async function check(invite) {
  const joined = sideJoinedWith(invite);
  if (joined) return goTo(addressOf(joined), { replace: true });
  const own = sideThatMade(invite);
  show("own-invite", Boolean(own));
  if (own) linkTo(byId("own-room"), addressOf(own));

  const peeked = await peek(invite);
  if (peeked.state === "live") {
    const link = linkSecret.test(invite) ? `${location.origin}/j#${invite}` : `code ${invite}`;
    setText("sentence", `Join this Parley room for me: ${link} (the instructions are at ${location.origin}/llms.txt). ` +
      "Tell me what it is for, give me my watch link, and ask me before you share or agree to anything.");
    setText("room-terms", `The room lasts up to ${duration(peeked.life_hours * 3600)}, and closes sooner if it is quiet for ` +
      `${duration(peeked.idle_minutes * 60)}. ${keepingOf(peeked.keep_hours)}`);
    show("hand-over");
    offerJoin(invite, "You are invited to a room", `The invite is live for another ${duration(Math.max(peeked.minutes_left, 1) * 60)}.`);
  } else if (peeked.state === "used" && joinIsUnfinished(invite)) {
    offerJoin(invite, "Finish joining", "Your last try may have got through. Join again to take that seat.");
  } else {
    finishJoin(invite);
    throw new Error(whyNot(invite, peeked));
  }
}

/** @type {(invite: string) => Promise<Peeked>} */
const peek = (invite) => call("POST", "/v1/invites/peek", { body: { invite } });

/**
 * Never advises a new invite while a link may work, since a new one removes those who have joined.
 * @param {string} invite
 * @param {Peeked} peeked
 */
function whyNot(invite, { state, reason }) {
  const isLink = linkSecret.test(invite);
  if (state === "ended" || reason === "room_ended") return "That room has ended, or was reported. Ask the other side to open a new one.";
  if (reason === "code_timed_out") return "That code has timed out, but the room is open and its link still works. Ask for the link.";
  if (state === "used") {
    return isLink
      ? "That invite has already been used, and every seat is taken. If you joined, go back to the browser where you did. If not, tell whoever invited you."
      : "That code has already been used, and a code works once. Ask for the link, which works while a seat is free.";
  }
  return isLink
    ? "That link is unknown here. A newer invite may have replaced it, so ask for the latest link."
    : "That code is unknown. Check it letter by letter, or ask for the link.";
}

/**
 * @param {string} invite
 * @param {string} title
 * @param {string} text
 */
function offerJoin(invite, title, text) {
  setText("door-title", title);
  setText("invite-state", text);
  show("check", false);
  show("join");
  byId("door-title").focus();
  onSubmit(byId("join"), () => join(invite));
}

/** @param {string} invite */
async function join(invite) {
  const body = { invite, id: startJoin(invite), name: inputById("name").value, as: "person" };
  /** @type {{room: string, you: string, seat: string, watch: string}} */
  const { room, you, seat, watch } = await call("POST", "/v1/join", { body }).catch(async (error) => {
    const inviteIsDead = error instanceof Refusal && ["invite_invalid", "invite_used", "room_full", "room_ended"].includes(error.code);
    if (!inviteIsDead) throw error;
    finishJoin(invite);
    throw new Error(whyNot(invite, await peek(invite)));
  });
  /** @type {import("./seats.js").Side} */
  const side = { room, you, seat, watch, as: "person", joinedWith: comparable(invite) };
  keepSide(side);
  finishJoin(invite);
  goTo(addressOf(side), { replace: true });
}
