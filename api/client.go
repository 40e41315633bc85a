package api

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"parley/relay"
)

// KnownClient is a client whose addresses the operator vouches for.
type KnownClient struct {
	name   string
	prefix netip.Prefix
}

// ParseKnownClients reads "name CIDR" lines. A name may have spaces, and "#"
// starts a comment.
func ParseKnownClients(text string) (clients []KnownClient, err error) {
	for i, line := range strings.Split(strings.TrimPrefix(text, "\uFEFF"), "\n") {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		last := len(words) - 1
		prefix, err := ParsePrefix(words[last])
		if err != nil || last == 0 || slices.ContainsFunc(words[:last], isPrefix) {
			return nil, fmt.Errorf("line %d is %q, not a name and then one CIDR such as 203.0.113.0/24", i+1, strings.TrimSpace(line))
		}
		clients = append(clients, KnownClient{strings.Join(words[:last], " "), prefix})
	}
	return clients, nil
}

func isPrefix(word string) bool {
	_, err := ParsePrefix(strings.TrimRight(word, ",;"))
	return err == nil
}

// ParsePrefix reads a CIDR, or a single address.
func ParsePrefix(text string) (netip.Prefix, error) {
	if addr, err := netip.ParseAddr(text); err == nil {
		return addr.Unmap().Prefix(addr.Unmap().BitLen())
	}
	return netip.ParsePrefix(text)
}

// clients is the fixed list that via draws on, so that via never holds a
// caller's own words. The first mark found in the client's name wins.
var clients = []struct{ mark, name string }{
	{"chatgpt", "ChatGPT"},
	{"codex", "Codex"},
	{"openai", "an OpenAI client"},
	{"claude-code", "Claude Code"},
	{"claude", "Claude"},
	{"anthropic", "Claude"},
	{"gemini", "Gemini"},
	{"copilot", "Copilot"},
	{"cursor", "Cursor"},
	{"visual studio code", "VS Code"},
	{"perplexity", "Perplexity"},
	{"mistral", "Mistral"},
	{"goose", "Goose"},
	{"n8n", "n8n"},
	{"mozilla", "a browser"},
}

// claimedClient is the listed client that a call says it comes from, if any.
func (c *call) claimedClient() string {
	claim := strings.ToLower(c.client + " " + c.request.UserAgent())
	for _, client := range clients {
		if strings.Contains(claim, client.mark) {
			return client.name
		}
	}
	return ""
}

func (s *Server) via(c *call) string {
	if len(s.config.KnownClients) > 0 {
		addr, _ := s.caller(c.request)
		for _, known := range s.config.KnownClients {
			if known.prefix.Contains(addr) {
				return known.name + " (address checked)"
			}
		}
	}
	switch claimed := c.claimedClient(); {
	case claimed != "":
		return claimed + " (unverified)"
	case c.overMCP:
		return "an MCP client (unverified)"
	default:
		return "an HTTP client (unverified)"
	}
}

const maxNameLength = 32

func (s *Server) guest(c *call, in guestInput) relay.Guest {
	product := c.claimedClient()
	if product == "" {
		product = c.client
	}
	if product == "" {
		product, _, _ = strings.Cut(c.request.UserAgent(), "/")
	}
	return relay.Guest{Name: in.Name, Product: truncate(product, maxNameLength), Via: s.via(c), Person: in.As == "person"}
}
