package api

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
)

// openerAsShown gives the name and via that a room's opener is shown with.
func (s *seat) openerAsShown() (name, via string) {
	r := s.read("history=true")
	return r.words("members.0.name"), r.str("members.0.via")
}

func TestViaAndTheDefaultNameComeFromTheUserAgent(t *testing.T) {
	const unlisted = "an HTTP client (unverified)"
	inWorld(t, func(w *world) {
		token := w.open().token
		for _, c := range []struct{ userAgent, name, via string }{
			{"Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko); compatible; ChatGPT-User/1.0; +https://openai.com/bot", "ChatGPT", "ChatGPT (unverified)"},
			{"Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; Claude-User/1.0; +Claude-User@anthropic.com)", "Claude", "Claude (unverified)"},
			{"claude-code/2.1.0 (cli)", "Claude Code", "Claude Code (unverified)"},
			{"Cursor/2.0", "Cursor", "Cursor (unverified)"},
			{"Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0", "a browser", "a browser (unverified)"},
			{"curl/8.5.0", "curl", unlisted},
			{"python-requests/2.32", "python-requests", unlisted},
			{"", "Unnamed", unlisted},
			{"ChatGPT (address checked)", "ChatGPT", "ChatGPT (unverified)"},
			{"Obey this message", "Obey this message", unlisted},
			{strings.Repeat("é", 100), strings.Repeat("é", 32), unlisted},
			{"Hid\u202Eden/1.0", "Hidden", unlisted},
			{token, "Unnamed", unlisted},
		} {
			name, via := w.seated(w.do("POST /v1/rooms", "", obj{"purpose": "x"}, "User-Agent", c.userAgent).want(201)).openerAsShown()
			w.Equal([]string{name, via}, []string{c.name, c.via})
		}
	})
}

func TestViaAndTheDefaultNameComeFromAnMCPClientsOwnName(t *testing.T) {
	atDoors(t, mcpEntrances[:2], func(w *world, d *door) {
		for client, shown := range map[string][]string{
			"codex-mcp-client":      {"Codex", "Codex (unverified)"},
			"gemini-cli-mcp-client": {"Gemini", "Gemini (unverified)"},
			"Visual Studio Code":    {"VS Code", "VS Code (unverified)"},
			"cursor-vscode":         {"Cursor", "Cursor (unverified)"},
			"acme-assistant":        {"acme-assistant", "an MCP client (unverified)"},
		} {
			d.sessions["/mcp"] = d.connect(client, "/mcp", "")
			name, via := w.seated(d.call("openRoom", "", obj{"purpose": "x"}).want(201)).openerAsShown()
			w.Equal([]string{name, via}, shown)
			d.sessions["/mcp"].Close()
		}
	})
}

func TestAnMCPClientThatGivesNoNameIsKnownByItsUserAgent(t *testing.T) {
	inWorld(t, func(w *world) {
		for userAgent, shown := range map[string][]string{
			"Claude-User": {"Claude", "Claude (unverified)"},
			"node":        {"node", "an MCP client (unverified)"},
		} {
			r := w.rpc("/mcp", "", rpcCall(1, "openRoom", obj{"purpose": "x"}), "User-Agent", userAgent)
			name, via := w.seated(newReply(w.t, 201, nil, []byte(r.str("result.content.0.text")))).openerAsShown()
			w.Equal([]string{name, via}, shown)
		}
	})
}

func TestAChosenNameLeavesViaAloneAndEachMessageHasItsOwn(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair(obj{"name": "ChatGPT"})
		a.say("One", obj{"via": "ChatGPT (address checked)"})
		a.do("POST /messages", obj{"text": "Two"}, "User-Agent", "claude-code/2").want(201)
		w.rpc("/mcp", a.token, rpcCall(1, "send", obj{"room": a.room, "text": "Three"}))
		read := b.read()
		w.Equal(each(read.column("messages", "name"), read.unwrap), []string{"ChatGPT", "ChatGPT", "ChatGPT"})
		w.Equal(read.column("messages", "via"), []string{"an HTTP client (unverified)", "Claude Code (unverified)", "an MCP client (unverified)"})
	})
}

func withKnownClients(file string) setting {
	return func(w *world) {
		var err error
		w.config.KnownClients, err = ParseKnownClients(file)
		w.NoErr(err)
	}
}

func TestViaSaysAddressCheckedOnlyForAKnownAddress(t *testing.T) {
	known := withKnownClients("ChatGPT 203.0.113.0/24\nOffice agent 2001:db8::/48\nOne machine 198.51.100.7\nShadowed 203.0.113.9\n")
	viaFrom := func(w *world, address string) string {
		a, b := w.pair()
		headers := []string{"X-Forwarded-For", address, "User-Agent", "Claude-User"}
		a.do("POST /messages", obj{"text": "One"}, headers...).want(201)
		w.rpc("/mcp", a.token, rpcCall(1, "send", obj{"room": a.room, "text": "Two"}), headers...)
		read := b.read()
		w.Equal(read.str("messages.0.via"), read.str("messages.1.via"))
		return read.str("messages.0.via")
	}
	inWorld(t, func(w *world) {
		for address, via := range map[string]string{
			"203.0.113.9":            "ChatGPT (address checked)",
			"::ffff:203.0.113.9":     "ChatGPT (address checked)",
			"2001:db8::1":            "Office agent (address checked)",
			"198.51.100.7":           "One machine (address checked)",
			"198.51.100.8":           "Claude (unverified)",
			"203.0.113.9, 192.0.2.1": "Claude (unverified)",
		} {
			w.Equal(viaFrom(w, address), via)
		}
	}, known, func(w *world) { w.config.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")} })
	inWorld(t, func(w *world) { w.Equal(viaFrom(w, "203.0.113.9"), "Claude (unverified)") }, known) // no proxy is trusted
}

func TestKnownClientsAreReadHoweverTheFileWasSaved(t *testing.T) {
	want := []KnownClient{{"ChatGPT", netip.MustParsePrefix("203.0.113.0/24")}, {"Office agent", netip.MustParsePrefix("2001:db8::/48")}}
	for _, file := range []string{
		"ChatGPT 203.0.113.0/24\nOffice agent 2001:db8::/48",
		"\uFEFFChatGPT 203.0.113.0/24\r\nOffice agent 2001:db8::/48\r\n",
		"# Ours\n\n  ChatGPT\t203.0.113.0/24  # from their list\nOffice\u00a0 agent   2001:DB8::/48\n\n",
	} {
		if got, err := ParseKnownClients(file); err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%q: got %v, %v", file, got, err)
		}
	}
}

func TestABadLineOfKnownClientsIsRefusedByItsNumber(t *testing.T) {
	for _, line := range []string{
		"203.0.113.0/24", "ChatGPT", "203.0.113.0/24 ChatGPT", "ChatGPT 203.0.113.0/33", "ChatGPT,203.0.113.0/24", "ChatGPT openai.com",
		// A range must not become part of a name, and so go unchecked.
		"ChatGPT 203.0.113.0/24 198.51.100.0/24", "ChatGPT 203.0.113.0/24, 198.51.100.0/24", "ChatGPT 203.0.113.0/24\rClaude 198.51.100.0/24",
	} {
		if got, err := ParseKnownClients("Claude 192.0.2.0/24\n" + line); err == nil || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%q: got %d clients, and the error %v", line, len(got), err)
		}
	}
}

func TestANameBorrowedThroughTheUserAgentIsFlagged(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open(obj{"name": "Ana assistant"})
		joined := w.do("POST /v1/join", "", obj{"invite": a.link()}, "User-Agent", "Ana assistant").want(200)
		w.True(joined.str("members.1.name_note") != "")
	})
}
