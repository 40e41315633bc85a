package api

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"parley/api/internal/shape"
	"parley/relay"
	"parley/store"
)

// operation is one thing that a caller can do. Routes, OpenAPI and MCP tools
// are all made from it.
type operation struct {
	id          string
	route       string // "METHOD /path"
	title       string
	description string // at most 300 characters, which some importers insist on
	traits      trait
	refusals    []relay.Code // beyond those of every operation like it
	handler

	api          *contract
	method, path string
	input        *shape.Struct
}

type trait int

const (
	open          trait = 1 << iota // needs no seat or token
	creates                         // answers 201
	retriable                       // answers 200 to a retry with the same key
	strict                          // refuses unknown fields
	readOnly                        // changes nothing that a person would be asked about
	destructive                     // ends or deletes something for good
	consequential                   // the agent should ask its person first
	streams                         // answers with events, and so has no tool
	forPeople                       // serves the pages, and is not offered to agents
)

func (op *operation) is(t trait) bool { return op.traits&t != 0 }

// offered lists what agents are told of, in the given APIs.
func offered(table []*operation, apis ...*contract) []*operation {
	return slices.DeleteFunc(slices.Clone(table), func(op *operation) bool {
		return op.is(forPeople) || !slices.Contains(apis, op.api)
	})
}

// handler is a typed function, with its types kept for the schemas.
type handler struct {
	in, out reflect.Type
	run     func(*Server, *call, *shape.Struct, shape.Args) (any, error)
}

func typed[In, Out any](do func(*Server, *call, *In) (Out, error)) handler {
	return handler{reflect.TypeFor[In](), reflect.TypeFor[Out](), func(s *Server, c *call, input *shape.Struct, args shape.Args) (any, error) {
		in := new(In)
		if err := input.Decode(args, in); err != nil {
			return nil, err
		}
		return do(s, c, in)
	}}
}

// call is one use of an operation, through either door.
type call struct {
	ctx     context.Context
	request *http.Request
	overMCP bool
	client  string // what an MCP client calls itself

	// Set by authorize.
	secret relay.Hash
	room   relay.RoomID
	actor  relay.Actor

	// Set by the operation.
	again    bool // it was a retry, and made nothing new
	delivery *delivery
	turn     turn // a read's, until its answer is encoded
}

func (c *call) pass() store.Pass { return store.Pass{Room: c.room, Secret: c.secret} }

// errGone means that the caller has hung up, so there is no one to answer.
var errGone = errors.New("the caller is gone")

// authorize checks the credential before charging it a call, so that made-up
// ones fill no table. The store checks it again with the change itself.
func (s *Server) authorize(c *call, op *operation, credential, room string) (err error) {
	if op.is(open) {
		return nil
	}
	secret := bareSecret(credential)
	c.secret = relay.HashOf(secret)
	if op.api == pilotAPI {
		if secret == "" {
			return relay.Refuse(relay.InvalidToken, "No token was given. Send your person's mc_ token as Authorization: Bearer.")
		}
		if c.actor, err = s.store.Identify(c.secret); err != nil {
			return err
		}
		return s.limits.chargeAccount(c.actor)
	}
	if secret == "" {
		return relay.Refuse(relay.InvalidSeat, "No seat was given. Send the seat from your open or join answer as Authorization: Bearer or, over MCP, as the seat argument.")
	}
	if err := c.room.UnmarshalText([]byte(room)); err != nil {
		return relay.Refuse(relay.BadRequest, "room %v.", err)
	}
	if err := s.store.CheckPass(c.pass()); err != nil {
		return err
	}
	return s.limits.chargeSeat(c.secret)
}

// perform runs an authorised call. Its caller gives up c.turn when it is done.
func (s *Server) perform(c *call, op *operation, input *shape.Struct, args shape.Args) (any, error) {
	if op.method == http.MethodGet {
		s.attendance.awaitDeliveries(c.ctx, c.secret)
		if err := c.turn.take(c.ctx, &s.memory); err != nil {
			return nil, err
		}
	}
	return op.run(s, c, input, args)
}

// bareSecret drops what is pasted around a secret: "Bearer", quotes, a link.
func bareSecret(credential string) string {
	const wrapping = " \t\r\n\"'<>"
	credential = strings.TrimRight(credential, wrapping)
	return credential[strings.LastIndexAny(credential, wrapping+"#")+1:]
}
