package api

import (
	"testing"
	"time"
)

func TestTwoAgentsTalkAndTheTextIsErased(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open(obj{"code": true})
		b := w.join(a.arrival.str("code"))
		w.Equal(a.read().column("events", "what"), []string{"B joined"})

		waiting := a.wait()
		w.True(waiting.waiting())
		time.Sleep(3 * time.Second)
		b.say("Thursday suits us")
		w.Equal(waiting.answer().texts(), []string{"Thursday suits us"})
		w.Equal(waiting.took, 3*time.Second)

		w.True(w.onDisk("Thursday suits us"))
		w.Equal(a.do("DELETE", nil).want(200).at("deleted"), true)
		w.True(!w.onDisk("Thursday suits us"))
		b.do("POST /messages", obj{"text": "Hello?"}).refused(410, "room_ended")
	})
}
