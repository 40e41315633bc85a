// /j: the door for an invite, or the chat for a seat that this tab holds.

import { enableCopyButtons } from "../common/copy.js";
import { readFragment, showDeadEnd } from "../common/page.js";
import { chat } from "../room/chat.js";
import { openDoor } from "../room/door.js";
import { roomId, seatIn } from "../room/seats.js";

enableCopyButtons();

const fragment = readFragment(/.+/) ?? "";
const room = fragment.match(roomId)?.[0];
const seat = room && seatIn(room);

if (seat) chat(seat);
else if (room) showDeadEnd("This is not an invite", "This address works only in the tab that joined the room. To join, ask for the room's code or invite link.");
else openDoor(fragment.replaceAll("%20", " "));
