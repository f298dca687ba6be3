package main

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver
)

// measureMessages collects a large made-up list into PostgreSQL, and then times two ways to leave
// automation out, and how long new evidence takes to reach every message.
func measureMessages(ctx context.Context, b *bench, args []string) (err error) {
	messages := 3_000_000
	if len(args) > 0 {
		if messages, err = strconv.Atoi(args[0]); err != nil || messages < 1000 {
			return fmt.Errorf("%q is not a number of messages from 1000 up", args[0])
		}
	}
	url, err := b.newPostgres()
	if err != nil {
		return err
	}
	path, senders := filepath.Join(b.scratch, "list.mbox"), messages/30
	if err := writeList(path, messages, senders); err != nil {
		return err
	}
	took, err := timed(b.whodid(ctx, "--db", url, "collect", path))
	if err != nil {
		return err
	}
	fmt.Printf("%d messages from %d accounts: collect %.0f s, peak %.0f MiB\n", messages, senders, took.wall.Seconds(), took.mib)
	db, err := sql.Open("pgx", url)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	if _, err := db.ExecContext(ctx, "VACUUM ANALYZE"); err != nil {
		return err
	}
	if err := measureFilters(ctx, b, db); err != nil {
		return err
	}
	return measureReattribution(ctx, b, db, url)
}

func measureFilters(ctx context.Context, b *bench, db *sql.DB) error {
	const (
		byFunction = "SELECT count(*) FROM messages WHERE NOT is_automation_email(msg_sender_email)"
		byKind     = "SELECT count(*) FROM messages m JOIN accounts a ON a.id = m.account_id WHERE a.kind = 'human'"
	)
	var counts [2]int
	var times [2][]time.Duration
	for range 3 {
		for i, query := range []string{byFunction, byKind} {
			start := time.Now()
			if err := db.QueryRowContext(ctx, query).Scan(&counts[i]); err != nil {
				return err
			}
			times[i] = append(times[i], time.Since(start))
		}
	}
	if counts[0] != counts[1] {
		return fmt.Errorf("the function leaves %d messages, and the kind %d", counts[0], counts[1])
	}
	var plan string
	if err := db.QueryRowContext(ctx, "EXPLAIN (FORMAT JSON) "+byFunction).Scan(&plan); err != nil {
		return err
	}
	function, kind := median(times[0]).Seconds(), median(times[1]).Seconds()
	fmt.Printf("%d are by people: by is_automation_email %.2f s, by account kind %.2f s\n", counts[0], function, kind)
	b.atLeast("parallel steps in the function's query", float64(strings.Count(plan, `"Workers Planned"`)), 1)
	b.atLeast("function / kind", function/kind, 2)
	return nil
}

// measureReattribution imports evidence that the busiest sender is another one, again and again.
func measureReattribution(ctx context.Context, b *bench, db *sql.DB, url string) error {
	const rounds = 5
	var times []time.Duration
	addresses := []string{senderAddress(0)}
	for sender := 1; sender <= rounds; sender++ {
		addresses = append(addresses, senderAddress(sender))
		path := filepath.Join(b.scratch, "resolutions.csv")
		rows := "email,login,resolved_at\n" + strings.Join(addresses, ",busy,2024-01-01T00:00:00Z\n") + ",busy,2024-01-01T00:00:00Z\n"
		if err := os.WriteFile(path, []byte(rows), 0o600); err != nil {
			return err
		}
		took, err := timed(b.whodid(ctx, "--db", url, "import", "resolutions", path))
		if err != nil {
			return err
		}
		times = append(times, took.wall)
	}
	var moved, people int
	err := db.QueryRowContext(ctx, "SELECT count(cntrb_id), count(DISTINCT cntrb_id) FROM messages WHERE msg_sender_email = ANY($1)", addresses).Scan(&moved, &people)
	if err != nil {
		return err
	}
	if people != 1 {
		return fmt.Errorf("the evidence left the messages with %d people, not one", people)
	}
	fmt.Printf("new evidence gave %d messages to one person\n", moved)
	b.atMost("seconds from new evidence to every message", median(times).Seconds(), 1)
	return nil
}
