package mail

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// A batch is full at whichever of these comes first.
const (
	batchMessages = 2000
	batchBytes    = 4 << 20
)

// progress is a mail source's cursor. Each kind of archive uses its own fields.
type progress struct {
	Volumes map[string]*volume `json:"volumes,omitempty"`
	Loose   looseMark          `json:"loose,omitzero"`
	Epochs  map[int]string     `json:"epochs,omitempty"` // the last commit read in each
	List    string             `json:"list,omitempty"`
}

// volume is how far one mbox has been read.
type volume struct {
	// Resume is the start of the last message stored, which may still have been growing.
	Resume   position `json:"resume,omitzero"`
	Count    int      `json:"count,omitempty"`   // of the messages up to and with that one
	Version  string   `json:"version,omitempty"` // what its listing said when it was read to the end
	Modified string   `json:"modified,omitempty"`
	Closed   bool     `json:"closed,omitempty"` // its period was over by then
}

// run is one collection. It gathers messages into batches.
type run struct {
	progress
	ctx    context.Context
	emit   record.Emit
	batch  record.Batch
	size   int
	lists  map[string]bool // the list addresses already reported
	broken error           // why nothing more can be stored

	failures []error // of single files or volumes, which do not hold up the rest
	flaws    map[string]*flaw
	named    int // messages that were cut, and have a note of their own
}

// flaw counts the messages or files that had one thing wrong with them.
type flaw struct {
	count int
	first string
}

const (
	flawNoID     = "messages without a Message-ID, kept under one made from their content"
	flawNoDate   = "messages without any date, kept undated"
	flawNoSender = "messages without a sender, kept unattributed"
	flawDamaged  = "messages with an unknown character set or broken MIME, kept as far as they decode"
	flawCut      = "further messages past a limit, kept up to it"
	flawNotMail  = "files that are not mail, skipped"
	flawEmpty    = "empty files"
	flawMissing  = "volumes that the archive lists but does not have"
	flawShort    = "months with fewer messages than the archive counts"
)

var flawOrder = []string{flawNoID, flawNoDate, flawNoSender, flawDamaged, flawCut, flawNotMail, flawEmpty, flawMissing, flawShort}

// collect runs read, and stores all that it found even if it fails.
func collect(ctx context.Context, cursor string, emit record.Emit, read func(*run) error) error {
	r := &run{ctx: ctx, emit: emit, lists: map[string]bool{}, flaws: map[string]*flaw{}}
	r.Volumes, r.Epochs = map[string]*volume{}, map[int]string{}
	if cursor != "" {
		if err := json.Unmarshal([]byte(cursor), &r.progress); err != nil {
			return fmt.Errorf("read the cursor: %w", err)
		}
	}
	err := read(r)
	if stopped := r.stopped(); stopped != nil {
		return stopped
	}
	for _, what := range flawOrder {
		if f := r.flaws[what]; f != nil {
			r.batch.Notes = append(r.batch.Notes, fmt.Sprintf("%s: %d (the first is %s)", what, f.count, f.first))
		}
	}
	return errors.Join(err, r.failure(), r.flush())
}

// stopped is why the run cannot go on, whatever it reads next.
func (r *run) stopped() error { return cmp.Or(r.broken, r.ctx.Err()) }

// attempt takes the result of reading one file or volume. It returns an error only if the whole
// run has to stop.
func (r *run) attempt(name string, err error) error {
	if err != nil {
		r.failures = append(r.failures, fmt.Errorf("%s: %w", name, err))
	}
	return r.stopped()
}

func (r *run) failure() error {
	const shown = 3
	if more := len(r.failures) - shown; more > 0 {
		return errors.Join(append(r.failures[:shown], fmt.Errorf("and %d more could not be read", more))...)
	}
	return errors.Join(r.failures...)
}

func (r *run) count(what, example string) {
	if r.flaws[what] == nil {
		r.flaws[what] = &flaw{first: example}
	}
	r.flaws[what].count++
}

// noteCut names a message and its limits. Past a hundred of them, it only counts.
func (r *run) noteCut(id string, past excess) {
	if r.named++; r.named > 100 {
		r.count(flawCut, id)
		return
	}
	r.batch.Notes = append(r.batch.Notes, fmt.Sprintf("message %s is past the limit of %s, and kept up to it", id, past))
}

// add parses a message into the batch. The cursor may cover the message from this call on.
func (r *run) add(raw []byte, origin Origin, cut bool) error {
	activity, damaged, past := parse(raw, origin)
	detail := activity.Mail
	if cut {
		past |= pastSize
	}
	if past != 0 {
		r.noteCut(detail.MessageID, past)
	}
	for _, check := range [...]struct {
		what  string
		found bool
	}{
		{flawNoID, isContentID(detail.MessageID)}, {flawNoDate, activity.At.IsZero()},
		{flawNoSender, detail.Sender.IsZero()}, {flawDamaged, damaged && past == 0},
	} {
		if check.found {
			r.count(check.what, detail.MessageID)
		}
	}
	name, address := detail.Sender.NameAndEmail()
	r.addList(detail.ListAddress)
	r.addList(mailbox{name, address}.rewritingList())
	r.batch.Deleted = slices.DeleteFunc(r.batch.Deleted, func(ref string) bool { return ref == activity.Ref })
	r.batch.Activities = append(r.batch.Activities, activity)
	r.size += len(activity.Body) + len(activity.Title) + len(detail.From) + len(detail.ListID) + 64*len(detail.References)
	if len(r.batch.Activities) < batchMessages && r.size < batchBytes {
		return nil
	}
	return r.flush()
}

// delete removes a message, from the batch too. No batch both gives and deletes one ref.
func (r *run) delete(ref string) error {
	r.batch.Activities = slices.DeleteFunc(r.batch.Activities, func(a record.Activity) bool { return a.Ref == ref })
	if r.batch.Deleted = append(r.batch.Deleted, ref); len(r.batch.Deleted) < batchMessages {
		return nil
	}
	return r.flush()
}

func (r *run) addList(address string) {
	if address != "" && !r.lists[address] {
		r.lists[address] = true
		r.batch.Evidence = append(r.batch.Evidence, record.Evidence{Type: record.ListAddress, Value: address})
	}
}

// flush hands the batch to the store, with a cursor that covers it.
func (r *run) flush() error {
	cursor, err := json.Marshal(&r.progress)
	if err == nil {
		r.batch.Cursor = string(cursor)
		err = r.emit(r.batch)
	}
	r.batch, r.size, r.broken = record.Batch{}, 0, err
	return r.stopped()
}

func (r *run) volume(name string) *volume {
	if r.Volumes[name] == nil {
		r.Volumes[name] = &volume{}
	}
	return r.Volumes[name]
}

// readMbox adds the messages that are new in a volume. The caller marks it as read afterwards.
func (r *run) readMbox(file *io.SectionReader, v *volume, origin Origin) error {
	*v = volume{Resume: v.Resume, Count: v.Count}
	messages, err := openMbox(file, v.Resume)
	if err != nil {
		return err
	}
	before := 0
	if messages.read == v.Resume {
		before = max(v.Count-1, 0) // the last message comes again
	}
	for count := before + 1; ; count++ {
		if err := messages.next(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		v.Resume, v.Count, origin.At = messages.start, count, messages.stamp
		if len(bytes.TrimSpace(messages.raw)) == 0 {
			continue
		}
		if err := r.add(messages.raw, origin, messages.cut); err != nil {
			return err
		}
	}
}
