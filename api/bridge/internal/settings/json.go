package settings

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// The functions here edit the syntax tree, which holds every space and comment. What is
// added goes first in its object or list, where it disturbs no comment.

func setServerInJSON(text []byte, change serverChange) ([]byte, error) {
	root, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	var old *server
	if found := root.Find("/mcpServers/" + serverName); found != nil {
		old = new(server)
		decode(found, old)
	}
	wanted, err := change(old)
	if err != nil || wanted.equal(old) {
		return text, err
	}
	switch path := []string{"mcpServers", serverName}; {
	case wanted == nil:
		removeMember(root, path)
	case old == nil:
		err = addMember(root, path, wanted)
	default: // whatever the person has added to the entry stays
		for name, value := range map[string]hujson.Value{"command": encode(wanted.Command, 3), "args": encode(wanted.Args, 3)} {
			if member := root.Find("/mcpServers/" + serverName + "/" + name); member != nil {
				member.Value = value.Value
			}
		}
	}
	return root.Pack(), err
}

// hookGroup is how clients list hooks under an event.
type hookGroup struct {
	Hooks []hook `json:"hooks"`
}

// setHook makes wanted the only hook of the event whose command is ours. nil leaves none.
func setHook(text []byte, event string, wanted *hook, ours func(command string) bool) ([]byte, error) {
	root, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	path := []string{"hooks", event}
	found := root.Find("/hooks/" + event)
	if found == nil {
		if wanted == nil {
			return text, nil
		}
		err := addMember(root, path, []hookGroup{{[]hook{*wanted}}})
		return root.Pack(), err
	}
	groups, ok := found.Value.(*hujson.Array)
	if !ok {
		return nil, fmt.Errorf("hooks.%s is not a list", event)
	}

	inPlace, before := false, len(groups.Elements)
	groups.Elements = slices.DeleteFunc(groups.Elements, func(group hujson.Value) bool {
		member := group.Find("/hooks")
		if member == nil || member.Value.Kind() != '[' {
			return false
		}
		hooks := member.Value.(*hujson.Array)
		had := len(hooks.Elements)
		hooks.Elements = slices.DeleteFunc(hooks.Elements, func(entry hujson.Value) bool {
			var h hook
			decode(&entry, &h)
			if wanted != nil && h == *wanted && !inPlace {
				inPlace = true
				return false
			}
			return ours(h.Command)
		})
		return had > 0 && len(hooks.Elements) == 0
	})
	if wanted != nil && !inPlace {
		// Last, since Codex knows which hooks are trusted by their places in the list.
		group := encode(hookGroup{[]hook{*wanted}}, 3)
		group.BeforeExtra = newLine(3)
		groups.Elements = append(groups.Elements, group)
	}
	if len(groups.Elements) == 0 && before > 0 && len(bytes.TrimSpace(groups.AfterExtra)) == 0 { // or it holds a comment
		removeMember(root, path)
	}
	return root.Pack(), nil
}

func parseJSON(text []byte) (*hujson.Value, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	root, err := hujson.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("it is not valid JSON: %w", err)
	}
	return &root, nil
}

// decode fills in what fits. A value of another shape is simply not ours.
func decode(value *hujson.Value, into any) {
	plain := value.Clone()
	plain.Standardize()
	json.Unmarshal(plain.Pack(), into)
}

func newLine(depth int) hujson.Extra { return hujson.Extra("\n" + strings.Repeat("  ", depth)) }

// encode writes a value as it should look at that depth in the file.
func encode(value any, depth int) hujson.Value {
	text, _ := json.MarshalIndent(value, strings.Repeat("  ", depth), "  ")
	encoded, _ := hujson.Parse(text)
	return encoded
}

// addMember adds a member at a path, with any objects that lead to it.
func addMember(at *hujson.Value, path []string, value any) error {
	for depth, name := range path {
		object, ok := at.Value.(*hujson.Object)
		if !ok {
			return fmt.Errorf("what should hold %q is not a JSON object", name)
		}
		if at.Find("/"+name) == nil {
			member := hujson.ObjectMember{Name: hujson.Value{BeforeExtra: newLine(depth + 1), Value: hujson.String(name)}, Value: encode(struct{}{}, 0)}
			if depth == len(path)-1 {
				member.Value = encode(value, depth+1)
			}
			member.Value.BeforeExtra = hujson.Extra(" ")
			if len(object.Members) == 0 && len(object.AfterExtra) == 0 {
				object.AfterExtra = newLine(depth)
			}
			object.Members = slices.Insert(object.Members, 0, member)
		}
		at = at.Find("/" + name)
	}
	return nil
}

// removeMember removes the member at a path, and the objects that this leaves empty.
func removeMember(at *hujson.Value, path []string) (empty bool) {
	object := at.Value.(*hujson.Object)
	if len(path) == 1 || removeMember(at.Find("/"+path[0]), path[1:]) {
		object.Members = slices.DeleteFunc(object.Members, func(m hujson.ObjectMember) bool {
			return m.Name.Value.(hujson.Literal).String() == path[0]
		})
	}
	if empty = len(object.Members) == 0 && len(bytes.TrimSpace(object.AfterExtra)) == 0; empty {
		object.AfterExtra = nil
	}
	return empty
}
