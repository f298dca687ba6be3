package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/emersion/go-message"
)

// measureMail times a first and a second collect of the unpacked OpenOCD archive into SQLite, in
// turns with a pass that only decodes it. Then it compares memory on two sizes of one made-up list.
func measureMail(ctx context.Context, b *bench, _ []string) error {
	packed, err := corpus("mail", "openocd-development")
	if err != nil {
		return err
	}
	archive := filepath.Join(b.scratch, "openocd")
	files, err := unpackVolumes(packed, archive)
	if err != nil {
		return err
	}
	const rounds = 7
	var decodes, firsts, repeats []time.Duration
	var messages int
	for range rounds {
		start := time.Now()
		if messages, err = decodeOnly(files); err != nil {
			return err
		}
		decodes = append(decodes, time.Since(start))
		db := b.newSQLite()
		for _, times := range []*[]time.Duration{&firsts, &repeats} {
			took, err := timed(b.whodid(ctx, "--db", db, "collect", archive))
			if err != nil {
				return err
			}
			*times = append(*times, took.wall)
		}
	}
	decode, first, again := median(decodes).Seconds(), median(firsts).Seconds(), median(repeats).Seconds()
	fmt.Printf("OpenOCD, %d messages: decoding %.3f s, first collect %.3f s, nothing new %.3f s\n", messages, decode, first, again)
	b.atMost("first collect / decoding", first/decode, 8)
	b.atMost("nothing new / first collect", again/first, 0.1)
	return measureMailMemory(ctx, b)
}

func measureMailMemory(ctx context.Context, b *bench) error {
	var peaks []float64
	for _, messages := range []int{100_000, 400_000} {
		path := filepath.Join(b.scratch, "list.mbox")
		if err := writeList(path, messages, 1000); err != nil {
			return err
		}
		took, err := timed(b.whodid(ctx, "--db", b.newSQLite(), "collect", path))
		if err != nil {
			return err
		}
		fmt.Printf("%d made-up messages: %.1f s, peak %.0f MiB\n", messages, took.wall.Seconds(), took.mib)
		peaks = append(peaks, took.mib)
	}
	b.atMost("peak memory for four times the mail", peaks[1]/peaks[0], 1.25)
	return nil
}

func unpackVolumes(from, to string) (files []string, err error) {
	volumes, _ := filepath.Glob(filepath.Join(from, "2*"))
	if err := os.Mkdir(to, 0o700); err != nil {
		return nil, err
	}
	for _, volume := range volumes {
		text, err := os.ReadFile(volume)
		if err != nil {
			return nil, err
		}
		if unpacked, notGzip := gzip.NewReader(bytes.NewReader(text)); notGzip == nil {
			if text, err = io.ReadAll(unpacked); err != nil {
				return nil, err
			}
		}
		files = append(files, filepath.Join(to, strings.TrimSuffix(filepath.Base(volume), ".gz")))
		if err := os.WriteFile(files[len(files)-1], text, 0o600); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// decodeOnly has go-message read each message's sender, subject and text, and keeps nothing.
func decodeOnly(files []string) (messages int, err error) {
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return 0, err
		}
		for raw := range bytes.SplitSeq(text, []byte("\nFrom ")) {
			_, raw, _ = bytes.Cut(raw, []byte("\n"))
			entity, _ := message.Read(bytes.NewReader(raw))
			if entity == nil {
				continue
			}
			messages++
			_, _ = entity.Header.Text("From")
			_, _ = entity.Header.Text("Subject")
			_ = entity.Walk(func(_ []int, part *message.Entity, _ error) error {
				_, err := io.ReadAll(part.Body)
				return err
			})
		}
	}
	return messages, nil
}

// senderAddress is the address of one of a made-up list's senders. Every twentieth is a bot's.
func senderAddress(sender int) string {
	if sender%20 == 19 {
		return fmt.Sprintf("build%d-bot@host%d.example", sender, sender%500)
	}
	return fmt.Sprintf("sender%d@host%d.example", sender, sender%500)
}

// writeList writes an mbox of short messages in threads of four, over 800 lists and ten years.
// Sender 0 wrote a tenth of it, and the senders share the rest evenly.
func writeList(path string, messages, senders int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	start, step := time.Date(2014, 1, 1, 0, 0, 0, 0, time.UTC), 10*365*24*time.Hour/time.Duration(messages)
	for i, turn := 0, 0; i < messages; i++ {
		sender, at := 0, start.Add(time.Duration(i)*step)
		if i%10 != 0 {
			sender, turn = turn*7919%senders, turn+1
		}
		fmt.Fprintf(out, "From list %s\nFrom: %s <%s>\nDate: %s\nSubject: Thread %d\nMessage-ID: <%d@kiln.example>\nList-Post: <mailto:list%d@kiln.example>\n",
			at.Format(time.ANSIC), madeUpName(sender), senderAddress(sender), at.Format(time.RFC1123Z), i/4, i, i/4%800)
		if i%4 != 0 {
			fmt.Fprintf(out, "In-Reply-To: <%d@kiln.example>\n\n> What was said before.\n", i-1)
		}
		fmt.Fprintf(out, "\nThis is message %d.\n\n", i)
	}
	return errors.Join(out.Flush(), file.Close())
}

// madeUpName spells a number below a million as a full name of its own.
func madeUpName(number int) string {
	syllables := [...]string{"ba", "ke", "li", "mo", "nu", "ra", "se", "ti", "vo", "zu"}
	word := func(n int) string { return syllables[n/100%10] + syllables[n/10%10] + syllables[n%10] }
	return "A" + word(number%1000) + " O" + word(number/1000+number%1000*7)
}
