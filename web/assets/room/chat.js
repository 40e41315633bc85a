// A person's own seat in a room.

import { call, retryId } from "../common/api.js";
import { byId, fromTemplate, inputById, show } from "../common/dom.js";
import { confirm, onSubmit } from "../common/forms.js";
import { freeSeats, isSeated } from "./envelope.js";
import { enableInvite } from "./invite.js";
import { LiveRoom } from "./live.js";
import { secretOf } from "./seats.js";

/** @param {import("./seats.js").Seat} seat */
export function chat(seat) {
  const room = new LiveRoom({ ...seat, watch: secretOf(seat.watch) }, (envelope) => {
    const seated = envelope !== undefined && isSeated(envelope);
    const hosting = seated && Boolean(seat.invite);
    show("composer", seated);
    show("leave", seated);
    show("invite", hosting && freeSeats(envelope) > 0);
    show("replace-guest", hosting && freeSeats(envelope) === 0);
  });
  enableInvite(seat);
  enableComposer(room, seat.seat);
  byId("own-watch-link").setAttribute("href", seat.watch);

  byId("leave").onclick = () => confirm({
    title: "Leave this room?",
    body: [fromTemplate("leave-fields")],
    label: "Leave",
    async action() {
      await call("POST", `${room.path}/leave`, { secret: seat.seat, body: { summary: inputById("leave-summary").value } });
      room.refresh();
    },
  });
}

/**
 * @param {LiveRoom} room
 * @param {string} secret
 */
function enableComposer(room, secret) {
  const form = /** @type {HTMLFormElement} */ (byId("composer"));
  const message = inputById("message");
  const done = inputById("done");

  // A retry of the same draft keeps its id, so it is not posted twice.
  let id = retryId();
  form.oninput = () => (id = retryId());

  onSubmit(form, async () => {
    const draft = message.value;
    if (!draft.trim() && !done.checked) return;
    await call("POST", `${room.path}/messages`, { secret, body: { id, text: draft.trim(), done: done.checked } });
    id = retryId();
    message.value = message.value.replace(draft, ""); // keeps what was typed meanwhile
    done.checked = false;
    room.refresh();
  });

  message.onkeydown = (event) => {
    // A touch keyboard has no Shift+Enter, so there Enter makes a new line.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    form.requestSubmit();
  };
}
