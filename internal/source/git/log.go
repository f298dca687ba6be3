package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// logFormat has one field a line, and the message last. No field but the message can hold a line
// break, and none a NUL.
const logFormat = "%H%n%P%n%an%n%ae%n%ad%n%cn%n%ce%n%ct%n%B"

const logFields = 8 // before the message

// commit is one record of the log. Its strings share one allocation.
type commit struct {
	hash, parents         string
	author, committer     record.AccountKey
	authored, committedAt string
	message               string
	cut                   bool // the record is longer
}

// What is read of one commit.
const (
	maxCommit   = 32 << 20
	maxTrailers = 10_000 // people
)

// log visits the commits that tips reach and known do not, newest first.
func (r Repository) log(ctx context.Context, tips, known []string, visit func(*commit) error) error {
	if len(tips) == 0 { // given nothing, git would read HEAD
		return nil
	}
	return r.Stream(ctx, lines(revisions(tips, known)), func(output io.Reader) error { return readLog(output, visit) },
		"log", "--stdin", "-z", "--no-show-signature", "--no-mailmap", "--no-notes", "--encoding=UTF-8", "--date=raw", "--format=tformat:"+logFormat, "--")
}

func readLog(output io.Reader, visit func(*commit) error) error {
	signatures, buffered := signatures{}, bufio.NewReaderSize(output, 1<<16)
	for {
		text, cut, err := readRecord(buffered)
		if errors.Is(err, io.EOF) { // git's status tells whether that was all
			return nil
		} else if err != nil {
			return err
		}
		c, ok := signatures.parse(text)
		if !ok && cut { // within a field, which is left empty with those after it
			c, ok = signatures.parse(text[:strings.LastIndexByte(text, '\n')+1] + strings.Repeat("\n", logFields-strings.Count(text, "\n")))
		}
		if !ok {
			return fmt.Errorf("git log printed an unexpected record: %.80q", text)
		}
		c.cut = cut
		if err := visit(&c); err != nil {
			return err
		}
	}
}

// readRecord reads up to a NUL, and keeps at most maxCommit bytes.
func readRecord(in *bufio.Reader) (_ string, cut bool, err error) {
	var text strings.Builder
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var chunk []byte
		if chunk, err = in.ReadSlice(0); err == nil {
			chunk = chunk[:len(chunk)-1]
		}
		if room := maxCommit - text.Len(); len(chunk) > room {
			chunk, cut = chunk[:room], true
		}
		text.Write(chunk)
	}
	return text.String(), cut, err
}

// signatures holds one key for each name and address, so that keys keep no commit in memory.
type signatures map[[2]string]record.AccountKey

func (s signatures) key(name, email string) record.AccountKey {
	key, known := s[[2]string{name, email}]
	if !known {
		key = record.Signature(name, email)
		name, email = key.NameAndEmail()
		s[[2]string{name, email}] = key
	}
	return key
}

func (s signatures) parse(text string) (c commit, ok bool) {
	var fields [logFields]string
	for i := range fields {
		if fields[i], text, ok = strings.Cut(text, "\n"); !ok {
			return c, false
		}
	}
	return commit{
		hash: fields[0], parents: fields[1], message: text,
		author: s.key(fields[2], fields[3]), authored: fields[4],
		committer: s.key(fields[5], fields[6]), committedAt: fields[7],
	}, true
}

// parseDate reads "SECONDS [+-HHMM]". A date that git cannot read is printed as nothing.
func parseDate(raw string) (time.Time, record.Zone) {
	digits, offset, _ := strings.Cut(raw, " ")
	seconds, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return time.Time{}, record.Zone{}
	}
	var zone record.Zone
	if hhmm, err := strconv.Atoi(offset); err == nil && -1400 <= hhmm && hhmm <= 1400 {
		zone = record.Zone{Minutes: int16(hhmm/100*60 + hhmm%100), Known: true}
	}
	return time.Unix(seconds, 0), zone
}

// A batch is a share of what was read before it. Small ones keep the writer busy, but each writes
// most pages of the index of hashes again.
const (
	firstBatch   = 1 << 11
	largestBatch = 1 << 15
	batchBytes   = 12 << 20
)

// readCommits emits all but the last batch, which it returns with the evidence of all of them.
func (r Repository) readCommits(ctx context.Context, tips, known []string, emit record.Emit) (record.Batch, error) {
	var batch record.Batch
	var evidence []record.Evidence
	history, trailers := newGraph(), signatures{}
	size, bytes := firstBatch, 0
	err := r.log(ctx, tips, known, func(c *commit) error {
		if batch.Activities == nil {
			batch.Activities = make([]record.Activity, 0, size)
		}
		activity := c.activity(trailers)
		batch.Activities = append(batch.Activities, activity)
		if c.cut {
			batch.Notes = append(batch.Notes, fmt.Sprintf("commit %s is past the limit of %d MiB, and kept up to it", c.hash, maxCommit>>20))
		}
		if len(activity.Roles) >= maxTrailers {
			batch.Notes = append(batch.Notes, fmt.Sprintf("commit %s reaches the limit of %d people, and is kept with those", c.hash, maxTrailers))
		}
		if signer, ok := signedOffByAnother(c.author, activity.Roles); ok {
			evidence = append(evidence, record.Evidence{Type: record.SignOff, Ref: strings.Clone(c.hash), Account: c.author, Other: signer})
		}
		history.add(c, true)
		if bytes += len(c.message); len(batch.Activities) < size && bytes < batchBytes {
			return nil
		}
		full := batch
		batch, size, bytes = record.Batch{}, min(max(len(history.nodes)/3, firstBatch), largestBatch), 0
		return emit(full)
	})
	if err == nil && len(known) > 0 {
		err = history.extend(ctx, r)
	}
	if err != nil {
		return record.Batch{}, err
	}
	batch.Evidence = append(evidence, history.pullLogins()...)
	return batch, nil
}

func (c *commit) activity(trailers signatures) record.Activity {
	authored, zone := parseDate(c.authored)
	if zone.Minutes == 0 && strings.Contains(c.message, "\ngit-svn-id: ") {
		zone = record.Zone{} // Subversion keeps UTC, which says nothing of the author's clock
	}
	committed, _ := parseDate(c.committedAt)
	var found [8]record.Role
	roles := append(found[:0],
		record.Role{Name: record.Author, Account: c.author, Zone: zone},
		record.Role{Name: record.Committer, Account: c.committer, At: committed})
	roles = slices.Clone(appendTrailers(roles, c.message, trailers))
	return record.Activity{Kind: record.Commit, Ref: c.hash, At: authored, UpdatedAt: committed, Body: c.message, Roles: roles}
}

// signedOffByAnother returns the first signer of a commit that its author did not sign off.
func signedOffByAnother(author record.AccountKey, roles []record.Role) (first record.AccountKey, ok bool) {
	for _, role := range roles {
		if role.Name == record.Signer && role.Account == author {
			return first, false
		}
		if role.Name == record.Signer && first.IsZero() {
			first = role.Account
		}
	}
	return first, !first.IsZero()
}
