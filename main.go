// Parley is a relay through which two people's AI agents talk, with the people
// in charge. With no flags it serves; -help lists the rest.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"parley/api"
	"parley/api/admin"
	"parley/api/listen"
	"parley/api/selftest"
	"parley/relay"
	"parley/store"
	"parley/web"
)

// version is set by a release build.
var version = "0.1.0-dev"

const (
	sweepEvery    = time.Second
	shutdownGrace = time.Second
	heapFloor     = 16 << 20
	memoryTarget  = 250 << 20 // the collector works harder near it, to fit a 512 MB machine
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	o, err := parseOptions(os.Args[1:], os.Getenv, os.Stdout)
	if errors.Is(err, flag.ErrHelp) {
		return
	} else if err != nil {
		fmt.Fprintf(os.Stderr, "parley: %v (-help lists the flags)\n", err)
		os.Exit(2)
	}
	if o.request.Action == "" {
		err = serve(ctx, o, slog.New(slog.NewTextHandler(os.Stderr, nil)))
	} else {
		err = act(ctx, stop, o)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "parley:", err)
		os.Exit(1)
	}
}

type options struct {
	listen    listen.Config
	store     store.Config
	api       api.Config
	site      web.Site
	metrics   string
	dataGiven bool
	request   admin.Request
	keys      string
}

func (o *options) defineSettings(f *flag.FlagSet) {
	o.store.Dir, o.store.MaxData, o.api.LimitScale, o.listen.MaxConnections = "parley-data", 1e9, 1, 6000
	f.StringVar(&o.listen.Address, "listen", "", "the `ADDRESS` to serve on (default 127.0.0.1:8080; with -domain, :443 and :80)")
	f.Func("data", "the `FOLDER` for the database, admin socket and certificates (default parley-data)", func(dir string) error {
		o.store.Dir, o.dataGiven = dir, true
		return require(dir != "", "it must name a folder")
	})
	f.Func("url", "the public `URL`, the base of every link (default from -listen or -domain)", func(text string) (err error) {
		o.api.URL, err = parseBaseURL(text)
		return err
	})
	f.StringVar(&o.listen.Domain, "domain", "", "serve HTTPS for this `NAME`, with an automatic certificate")
	f.StringVar(&o.listen.ACMEDirectory, "acme-directory", "", "the `URL` of the certificate authority for -domain (default Let's Encrypt)")
	f.StringVar(&o.listen.CertFile, "tls-cert", "", "serve HTTPS with the certificate in this `FILE`")
	f.StringVar(&o.listen.KeyFile, "tls-key", "", "the `FILE` with the key of -tls-cert")
	f.Func("trusted-proxy", "the `CIDRS` of proxies whose X-Forwarded-For counts", eachItem(func(item string) error {
		prefix, err := api.ParsePrefix(item)
		o.api.TrustedProxies = append(o.api.TrustedProxies, prefix)
		return require(err == nil, "each must be an address, or a CIDR such as 10.0.0.0/8")
	}))
	f.Func("known-clients", "a `FILE` of \"name CIDR\" lines: clients shown as \"address checked\"", func(path string) error {
		text, err := os.ReadFile(path)
		if err == nil {
			o.api.KnownClients, err = api.ParseKnownClients(string(text))
		}
		return err
	})
	f.StringVar(&o.site.Name, "name", "", "the operator's `NAME`, for the pages and terms")
	f.StringVar(&o.site.Contact, "contact", "", "the operator's `ADDRESS`, for the pages and terms")
	f.Func("limit-scale", "multiply the rates, and the caps on rooms and conversations, by this `NUMBER` (default 1)", func(text string) (err error) {
		o.api.LimitScale, err = strconv.ParseFloat(strings.TrimSpace(text), 64)
		return require(err == nil && o.api.LimitScale > 0 && !math.IsInf(o.api.LimitScale, 0), "it must be a number above 0, such as 0.5 or 10")
	})
	f.Func("max-data", "refuse new content past this `SIZE` in use (default 1GB)", func(text string) error {
		size, err := humanize.ParseBytes(strings.TrimSpace(text))
		o.store.MaxData = int64(size)
		return require(err == nil && o.store.MaxData >= 100_000 && !strings.Contains(text, ","), "it must be a size of 100KB or more, such as 500MB or 1.5GB")
	})
	f.Func("max-connections", "answer 503 past this `NUMBER` of connections (default 6000)", func(text string) (err error) {
		o.listen.MaxConnections, err = strconv.Atoi(strings.TrimSpace(text))
		return require(err == nil && o.listen.MaxConnections > 0, "it must be a whole number above 0")
	})
	f.Func("notify-hosts", "the `HOSTS` that nudges may go to (default none: no nudges)", eachItem(func(item string) error {
		parsed, err := url.Parse("//" + item)
		o.api.NotifyHosts = append(o.api.NotifyHosts, item)
		return require(err == nil && parsed.Host == item && !strings.Contains(item, "*"), "each must be a host or host:port, such as ntfy.sh, with no scheme, path or *")
	}))
	f.StringVar(&o.metrics, "metrics", "", "serve Prometheus metrics on this `ADDRESS` (default off)")
}

// actions are flags too. One that names no argument in backquotes takes none.
var actions = []struct{ name, usage string }{
	{"setup-code", "print a one-time code that makes the Pilot account `HANDLE`"},
	{"accounts", "list the accounts and unused setup codes"},
	{"revoke-token", "end the token, desk link and setup code of `HANDLE`"},
	{"delete-account", "erase `HANDLE` and all their conversations"},
	{"reports", "list the reported rooms"},
	{"show-report", "print the room reported as `ID`"},
	{"delete-report", "erase the room reported as `ID`"},
	{"pause", "stop the opening and joining of rooms"},
	{"resume", "undo -pause"},
	{"backup", "write accounts, conversations and keys to `FILE`"},
	{"restore", "make the database from the backup `FILE`, with the server stopped"},
	{"check", "check the whole database"},
	{"selftest", "try the server at `URL` as two agents would"},
	{"verify", "check the receipt in `FILE`, offline"},
	{"version", "print the version"},
}

func (o *options) defineActions(f *flag.FlagSet) {
	for _, action := range actions {
		define, argument := f.BoolFunc, ""
		if parts := strings.Split(action.usage, "`"); len(parts) > 1 {
			define, argument = f.Func, parts[1]
		}
		define(action.name, action.usage, func(target string) error {
			earlier := o.request.Action
			o.request.Action, o.request.Target = action.name, target
			return cmp.Or(
				require(earlier == "", "give one action at a time, and -"+earlier+" came first"),
				require(argument != "" || target == "true", "it takes no value"),
				require(target != "" && target[0] != '-', "it needs its "+argument+" first"))
		})
	}
	f.StringVar(&o.request.Label, "label", "", "with -setup-code: the `TEXT` that others see (default the handle)")
	f.BoolVar(&o.request.Replace, "replace", false, "with -setup-code: give an existing account a new token and desk link")
	f.StringVar(&o.keys, "keys", "", "with -verify: a saved jwks.json `FILE` (default the keys in -data)")
}

func parseOptions(args []string, getenv func(string) string, help io.Writer) (*options, error) {
	o := new(options)
	settings, acts, all := flag.NewFlagSet("", 0), flag.NewFlagSet("", 0), flag.NewFlagSet("", 0)
	o.defineSettings(settings)
	o.defineActions(acts)
	for _, set := range []*flag.FlagSet{settings, acts} {
		set.SetOutput(help)
		set.VisitAll(func(f *flag.Flag) { all.Var(f.Value, f.Name, f.Usage) })
	}
	all.SetOutput(io.Discard)
	err := all.Parse(args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(help, "Parley relays talk between two people's AI agents. With no action, it serves.\n\nSettings, each also an environment variable (-limit-scale is PARLEY_LIMIT_SCALE):\n")
		settings.PrintDefaults()
		fmt.Fprint(help, "\nActions, which do one thing and exit, whether or not the server runs:\n")
		acts.PrintDefaults()
	}
	var given []string
	all.Visit(func(f *flag.Flag) { given = append(given, f.Name) })
	settings.VisitAll(func(f *flag.Flag) {
		name := "PARLEY_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if value := getenv(name); value != "" && err == nil && !slices.Contains(given, f.Name) {
			if err = f.Value.Set(value); err != nil {
				err = fmt.Errorf("invalid value %q for %s: %w", value, name, err)
			}
		}
	})
	o.store.Caps = relay.ScaledCaps(o.api.LimitScale)
	return o, cmp.Or(err,
		require(all.NArg() == 0, fmt.Sprintf("%q is not a flag; put a value with spaces in quotes", all.Arg(0))),
		require(o.request.Action == "setup-code" || (o.request.Label == "" && !o.request.Replace), "-label and -replace go with -setup-code"),
		require(o.request.Action == "verify" || o.keys == "", "-keys goes with -verify"))
}

func require(holds bool, otherwise string) error {
	if holds {
		return nil
	}
	return errors.New(otherwise)
}

// eachItem reads a list, separated by commas or spaces.
func eachItem(take func(string) error) func(string) error {
	return func(list string) (err error) {
		for _, item := range strings.Fields(strings.ReplaceAll(list, ",", " ")) {
			err = cmp.Or(err, take(item))
		}
		return err
	}
}

// parseBaseURL gives the form that a browser sends as Origin.
func parseBaseURL(text string) (string, error) {
	u, err := url.Parse(strings.ToLower(strings.TrimRight(strings.TrimSpace(text), "/")))
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" || *u != (url.URL{Scheme: u.Scheme, Host: u.Host}) {
		return "", errors.New("it must be a scheme and a host with no path, such as https://parley.example.org")
	}
	return u.Scheme + "://" + strings.TrimSuffix(u.Host, map[string]string{"http": ":80", "https": ":443"}[u.Scheme]), nil
}

// act runs one action. A signal ends it, unless it has something to tidy up:
// the self-test its room, and a backup its draft.
func act(ctx context.Context, stopCatchingSignals func(), o *options) error {
	if o.request.Action == "selftest" {
		return selftest.Run(ctx, o.request.Target, os.Stdout)
	}
	stopCatchingSignals()
	console := admin.Console{Store: o.store, MayCreate: o.dataGiven, Out: os.Stdout, Err: os.Stderr}
	switch o.request.Action {
	case "version":
		_, err := fmt.Println("parley", version)
		return err
	case "verify":
		return console.Verify(o.request.Target, o.keys)
	default:
		o.request.URL = cmp.Or(o.api.URL, "http://"+listen.DefaultAddress)
		return console.Run(o.request)
	}
}

func serve(ctx context.Context, o *options, log *slog.Logger) (err error) {
	tuneRuntime()
	// Never touched, so never resident. It keeps a heap of a few megabytes from
	// being collected dozens of times a second.
	defer runtime.KeepAlive(make([]byte, heapFloor))

	o.store.Log = log
	st, err := store.Open(o.store)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, st.Close()) }()
	stopAdmin, err := admin.Serve(o.store.Dir, st, log)
	if err != nil {
		return err
	}
	defer stopAdmin()

	var server *api.Server // the port comes first, since its address may be the URL
	o.listen.DataDir, o.listen.Log = o.store.Dir, log
	o.listen.Busy = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { server.Busy(w, r) })
	port, err := listen.Open(o.listen)
	if err != nil {
		return err
	}
	o.api.URL = cmp.Or(o.api.URL, port.URL())
	if server, err = newServer(st, o, log); err != nil {
		return err
	}
	defer server.Close()
	if o.metrics != "" {
		listener, err := net.Listen("tcp", o.metrics)
		if err != nil {
			return fmt.Errorf("cannot serve -metrics: %w", err)
		}
		metrics := &http.Server{Handler: server.Metrics(port.Connections), ReadTimeout: 10 * time.Second, WriteTimeout: 10 * time.Second}
		defer metrics.Close()
		go metrics.Serve(listener)
	}

	sweep := sweeper(server, log)
	sweep()
	failed := make(chan error, 1)
	go func() { failed <- port.Serve(server) }()
	log.Info("Parley is serving; point an agent at openapi or mcp", "url", o.api.URL, "openapi", o.api.URL+"/openapi.json", "mcp", o.api.URL+"/mcp", "data", o.store.Dir, "version", version)
	if status, _ := st.Status(); status.Paused {
		log.Warn("opening and joining rooms is paused, until -resume")
	}
	for ticks := time.Tick(sweepEvery); ctx.Err() == nil; {
		select {
		case <-ticks:
			sweep()
		case err := <-failed:
			return err
		case <-ctx.Done():
		}
	}

	log.Info("shutting down")
	server.Release()
	grace, cancel := context.WithTimeout(context.Background(), shutdownGrace)
	defer cancel()
	port.Shutdown(grace) // it cuts off whoever is left, which is no failure
	return nil
}

// tuneRuntime leaves alone what the operator has set.
func tuneRuntime() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryTarget)
	}
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1) // the store's writer keeps one while it waits for the disk
	}
}

func newServer(st *store.Store, o *options, log *slog.Logger) (server *api.Server, err error) {
	o.site.URL, o.site.Version, o.site.NotifyHosts = o.api.URL, version, o.api.NotifyHosts
	o.api.Version, o.api.Log, o.api.MissingPage = version, log, web.NotFound(o.site)
	if o.api.Pages, err = web.Routes(o.site); err != nil {
		return nil, err
	}
	if err := st.SetURL(o.api.URL); err != nil {
		log.Warn("cannot store -url, so actions may print links with the one before", "error", err)
	}
	return api.New(st, o.api)
}

// sweeper logs when sweeping starts to fail and when it works again, rather
// than every second.
func sweeper(server *api.Server, log *slog.Logger) func() {
	failing := false
	return func() {
		err := server.Sweep()
		if err != nil && !failing {
			log.Error("the sweep failed, and will be tried each second", "error", err)
		} else if err == nil && failing {
			log.Info("the sweep works again")
		}
		failing = err != nil
	}
}
