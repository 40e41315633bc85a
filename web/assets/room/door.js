// The way into a room: check an invite, then hand it on or join. Only a click joins.

import { call } from "../common/api.js";
import { byId, inputById, setText, show } from "../common/dom.js";
import { attempt, onSubmit } from "../common/forms.js";
import { sentences } from "../common/refusal.js";
import { duration } from "../common/time.js";
import { earlierJoin, keepSeat, noteJoin } from "./seats.js";

const linkSecret = /iv_[A-Z2-7]{26}/;

const deadInvites = {
  used: "That invite has already been used. If you joined, go back to the tab where you did; otherwise ask for a new one.",
  invalid: sentences.invite_invalid,
  ended: "That room has ended, or was reported. Ask the other side to open a new one.",
};

/** @param {string} [fromLink] the invite, if the address holds one */
export function openDoor(fromLink) {
  const form = byId("check");
  const code = inputById("code");
  const checkCode = () => check(bareInvite(code.value));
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
  const code = typed.slice(typed.lastIndexOf("#") + 1).normalize("NFKC");
  return typed.match(linkSecret)?.[0] ?? code.match(/[a-z0-9]+/gi)?.join("-") ?? "-";
}

/** @param {string} invite */
async function check(invite) {
  const earlier = earlierJoin(invite);
  if (earlier?.room) return enter(earlier.room);

  /** @type {{state: "live" | keyof typeof deadInvites, minutes_left: number}} */
  const { state, minutes_left } = await call("POST", "/v1/invites/peek", { body: { invite } });
  if (state === "live") {
    const link = linkSecret.test(invite) ? `${location.origin}/j#${invite}` : `code ${invite}`;
    setText("sentence", `Join this Parley room for me: ${link} (the instructions are at ${location.origin}/llms.txt). ` +
      "Tell me what it is for, give me my watch link, and ask me before you share or agree to anything.");
    show("hand-over");
    offerJoin(invite, "You are invited to a room", `The invite is live for another ${duration(Math.max(minutes_left, 1) * 60)}.`);
  } else if (state === "used" && earlier) {
    offerJoin(invite, "Finish joining", "Your last try may have got through. Join again to take that seat.");
  } else {
    throw new Error(deadInvites[state]);
  }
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

  onSubmit(byId("join"), async () => {
    const body = { invite, id: noteJoin(invite), name: inputById("name").value, as: "person" };
    /** @type {{room: string, seat: string, watch: string}} */
    const { room, seat, watch } = await call("POST", "/v1/join", { body });
    keepSeat({ room, seat, watch, as: "person" });
    noteJoin(invite, room);
    enter(room);
  });
}

/** @param {string} room */
const enter = (room) => location.replace(`#${room}`);
