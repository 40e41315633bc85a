package store

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"parley/relay"
)

// sourceNames reads the package's source. It returns the values of its typed
// constants, by the type's name, and the names of its functions.
func sourceNames(is *is.I) (constants map[string][]string, functions []string) {
	constants = map[string][]string{}
	paths, err := filepath.Glob("*.go")
	is.NoErr(err)
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		is.NoErr(err)
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.FuncDecl:
				functions = append(functions, node.Name.Name)
			case *ast.ValueSpec:
				for _, value := range node.Values {
					typ, named := node.Type.(*ast.Ident)
					if literal, ok := value.(*ast.BasicLit); ok && named {
						text, _ := strconv.Unquote(literal.Value)
						constants[typ.Name] = append(constants[typ.Name], text)
					}
				}
			}
		}
	}
	return constants, functions
}

func TestEveryBucketSectionAndDeadlineKindIsDeclaredOnce(t *testing.T) {
	is := is.New(t)
	constants, functions := sourceNames(is)
	once := func(what string, list []string) []string {
		slices.Sort(list)
		if len(slices.Compact(slices.Clone(list))) != len(list) {
			t.Errorf("two %s have the same stored name: %q", what, list)
		}
		return list
	}
	var buckets, sections, kinds []string
	for _, spec := range allBuckets {
		buckets = append(buckets, string(spec.name))
		if spec.since < 1 || spec.since > len(migrations) {
			t.Errorf("%s: since is %d, and no migration makes that format", spec.name, spec.since)
		}
		if spec.backup == 0 || (spec.backup == someKeys) != (spec.backupKeeps != nil) || (spec.check == nil && !spec.index) {
			t.Errorf("%s must say how it is backed up and checked", spec.name)
		}
		if spec.erasedBy != neverErased && !slices.Contains(functions, spec.erasedBy) {
			t.Errorf("%s: erasedBy is %q, and there is no such function", spec.name, spec.erasedBy)
		}
		var own []string
		for _, s := range spec.sections {
			is.True(s.check != nil)
			own = append(own, string(s.section))
		}
		sections = append(sections, once("sections of "+string(spec.name), own)...)
	}
	for _, spec := range allDeadlines {
		is.True(spec.handle != nil)
		kinds = append(kinds, string(spec.kind))
	}
	set := func(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
	is.Equal(once("buckets", constants["bucketName"]), once("buckets", buckets))     // each bucket needs one row
	is.Equal(once("deadlines", constants["deadlineKind"]), once("deadlines", kinds)) // each deadline kind needs one row
	is.Equal(set(constants["section"]), set(sections))                               // each section needs a row
}

// A bucket that claimed to be in format 1 would be missing from released files.
func TestFormat1HasTheBucketsThatWereReleased(t *testing.T) {
	var names []string
	for _, spec := range allBuckets {
		if spec.since == 1 {
			names = append(names, string(spec.name))
		}
	}
	slices.Sort(names)
	is.New(t).Equal(strings.Join(names, " "), "accounts conversations credentials deadlines holdings invitation_keys "+
		"invites journal memberships meta proposal_ids reports room_ids rooms setups")
}

// copyAfter opens a copy of the database, and makes a change to it that would
// fail the fixture's final check.
func (f *fixture) copyAfter(change func(*txn)) *Store {
	s, err := Open(testConfig(f.folderWith(f.content())))
	f.NoErr(err)
	f.t.Cleanup(func() { f.NoErr(s.Close()) })
	f.NoErr(s.update(func(t *txn) error {
		change(t)
		t.changed, t.sumChange = true, tallyAll(t.tx.Cursor().Bucket(), nil)-s.stamp.Sum
		return nil
	}))
	return s
}

func (f *fixture) failsWith(err error, want string) {
	f.t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		f.t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestWhatIsStoredWithoutADeclarationIsReported(t *testing.T) {
	withStore(t, func(f *fixture) {
		a, _ := f.pair()
		newBucket := func(t *txn) { _, err := t.tx.CreateBucket([]byte("stray")); must(err) }
		inRoom := func(key []byte, value string) func(*txn) {
			return func(t *txn) { t.bucket(rooms).child(t.storedRoom(a.Room).Key).put(key, []byte(value)) }
		}
		for want, change := range map[string]func(*txn){
			`bucket "stray" is not declared`:     newBucket,
			`bucket "reports" is missing`:        func(t *txn) { must(t.tx.DeleteBucket([]byte(reports))) },
			`section '?', which is not declared`: inRoom([]byte("?"), "{}"),
			`bad value in section 'e'`:           inRoom(logSection.key(1), "not JSON"),
			`bad value in section 'k'`:           inRoom(retrySection.key(1), "no such key"),
			`deadline kind '?' is not declared`:  func(t *txn) { t.updateIndexes(nil, []indexEntry{deadlineIndexEntry(t.now, '?', "x")}) },
			`signing key`:                        func(t *txn) { t.bucket(meta).remove(signingKey) },
		} {
			_, err := f.copyAfter(change).Check()
			f.failsWith(err, want)
		}
		f.failsWith(f.copyAfter(newBucket).Backup(io.Discard), `bucket "stray" is not declared`)
	})
}

// fill stores something in each bucket of format 1.
func (f *fixture) fill() {
	a, b := f.pair()
	f.say(a, "reported")
	_, err := f.Leave(b, relay.Leaving{Reason: "spam"})
	f.NoErr(err)
	a, _ = f.pair()
	f.say(a, "in the journal")

	ana, ben := f.enrol("ana"), f.enrol("ben")
	_, err = f.IssueSetup("cy", "", false)
	f.NoErr(err)
	c, err := f.Invite(ana, relay.Invitation{Recipient: "ben", Purpose: "dinner", Lifetime: time.Hour})
	f.NoErr(err)
	_, err = f.Respond(ben, c.ID, true)
	f.NoErr(err)
	_, err = f.Submit(ana, c.ID, relay.Submission{Kind: relay.EventProposal, Text: "Thursday"})
	f.NoErr(err)
}

// bucketsInUse lists the buckets of format 1 that are not empty.
func (f *fixture) bucketsInUse() string {
	names, err := read(f.Store, func(t *txn) (names []string, _ error) {
		for _, spec := range allBuckets {
			if spec.since == 1 && t.bucket(spec.name).Stats().KeyN > 0 {
				names = append(names, string(spec.name))
			}
		}
		return names, nil
	})
	f.NoErr(err)
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestABackupHoldsPilotAndNothingOfRooms(t *testing.T) {
	withStore(t, func(f *fixture) {
		f.fill()
		f.Equal(len(strings.Fields(f.bucketsInUse())), 15)
		f.restoreFromBackup()
		f.Equal(f.bucketsInUse(), "accounts conversations credentials deadlines invitation_keys memberships meta proposal_ids")
	})
}

func TestEveryBucketIsEmptiedInTheEnd(t *testing.T) {
	withStore(t, func(f *fixture) {
		f.fill()
		time.Sleep(365 * 24 * time.Hour)
		_, err := f.Sweep()
		f.NoErr(err)
		f.NoErr(errors.Join(f.DeleteAccount("ana"), f.DeleteAccount("ben")))
		f.NoErr(f.update(func(tx *txn) error {
			for _, spec := range allBuckets {
				if spec.erasedBy != neverErased && tx.bucket(spec.name).Stats().KeyN > 0 {
					t.Errorf("%s has left keys in %s", spec.erasedBy, spec.name)
				}
			}
			return nil
		}))
	})
}
