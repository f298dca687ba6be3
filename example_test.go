package whodid_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/whodid/whodid"
)

// This collects a repository, asks why two signatures are one person, and overrules that.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	must(err)
	defer func() { must(os.RemoveAll(dir)) }()
	repository := filepath.Join(dir, "glaze")
	commitAs(repository, "mira@kiln.example", "Mira Holt", "Mira Holt", "mholt")

	db, err := whodid.Open(ctx, filepath.Join(dir, "whodid.db"), whodid.Options{})
	must(err)
	defer func() { must(db.Close()) }()
	_, err = db.Collect(ctx, []string{repository}, whodid.CollectOptions{})
	must(err)

	why, err := db.Why(ctx, "mira@kiln.example")
	must(err)
	for _, account := range why.Accounts[1:] { // the first is the anchor, which has no link
		fmt.Printf("%s is %s: %s\n", account.Label(), why.Person.Name, account.Link.Reason)
	}

	_, err = db.Split(ctx, whodid.Curator{Name: "tess", Reason: "that was her brother"}, "Mira Holt", "mholt")
	must(err)
	for person, err := range db.People(ctx, "", whodid.PeopleQuery{}) {
		must(err)
		fmt.Println(person.Name, "wrote", person.Authored)
	}
	// Output:
	// mholt <mira@kiln.example> is Mira Holt: Both have the same address.
	// Mira Holt wrote 2
	// mholt wrote 1
}

// commitAs makes a repository with a commit under each name.
func commitAs(repository, address string, names ...string) {
	must(exec.Command("git", "init", repository).Run())
	for i, name := range names {
		must(exec.Command("git", "-C", repository, "-c", "user.name="+name, "-c", "user.email="+address,
			"commit", "--allow-empty", "--no-gpg-sign", "--date", fmt.Sprintf("2024-03-%02dT12:00:00Z", i+1), "--message", "Glaze a pot").Run())
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
