//go:build unix

package faults_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/testenv"
)

// trap is a program that leaves a mark when it runs.
type trap string

func newTrap(t *testing.T) trap {
	path := filepath.Join(t.TempDir(), "trap")
	testenv.Must(t, os.WriteFile(path, []byte("#!/bin/sh\necho \"$0 $*\" >>'"+path+".ran'\nexit 1\n"), 0o700))
	return trap(path)
}

// sprung returns the arguments of the runs since the last call.
func (p trap) sprung() string {
	runs, _ := os.ReadFile(string(p) + ".ran")
	_ = os.Remove(string(p) + ".ran")
	return string(runs)
}

// arm names the trap wherever a repository can name a program, in a file that its configuration includes.
func (p trap) arm(t *testing.T, repo string) {
	dir := git(t, repo, "rev-parse", "--absolute-git-dir")
	included := filepath.Join(dir, "included")
	for key := range strings.FieldsSeq(`core.fsmonitor core.pager pager.log pager.config pager.cat-file pager.clone core.sshCommand core.gitProxy
		core.askPass core.editor core.alternateRefsCommand gpg.program gpg.ssh.program gpg.x509.program diff.external diff.all.textconv
		diff.all.command filter.all.clean filter.all.smudge filter.all.process merge.all.driver credential.helper uploadpack.packObjectsHook
		remote.origin.uploadpack trailer.all.cmd`) {
		git(t, repo, "config", "--file", included, key, string(p))
	}
	for command := range strings.FieldsSeq("log rev-parse rev-list cat-file ls-tree for-each-ref config merge-base fetch clone upload-pack") {
		git(t, repo, "config", "--file", included, "alias."+command, "!"+string(p))
	}
	for key, value := range map[string]string{
		"log.showSignature": "true", "log.diffMerges": "remerge", "format.pretty": "%G?", "protocol.allow": "always",
		"protocol.ext.allow": "always", "url.ext::" + string(p) + " .insteadOf": "kiln:", "uploadpack.allowFilter": "true",
	} {
		git(t, repo, "config", "--file", included, key, value)
	}
	for _, folder := range []string{"hooks", "info"} {
		testenv.Must(t, os.MkdirAll(filepath.Join(dir, folder), 0o700))
	}
	for hook := range strings.FieldsSeq("reference-transaction post-checkout post-index-change pre-auto-gc post-update fsmonitor-watchman") {
		testenv.Must(t, os.Symlink(string(p), filepath.Join(dir, "hooks", hook)))
	}
	write(t, filepath.Join(dir, "info", "attributes"), "* diff=all filter=all merge=all\n")
	git(t, repo, "config", "include.path", included)
}

// signedRepository has one commit, which holds one file and looks signed.
func signedRepository(t *testing.T, file, text string) string {
	repo := testenv.Repository(t)
	write(t, filepath.Join(repo, file), text)
	git(t, repo, "add", file)
	signature := "Mira Holt <mira@kiln.example> 1620000000 +0000"
	commit, err := testenv.Git(repo, "tree "+git(t, repo, "write-tree")+"\nauthor "+signature+"\ncommitter "+signature+
		"\ngpgsig -----BEGIN PGP SIGNATURE-----\n \n AAAA\n -----END PGP SIGNATURE-----\n\nMix a glaze\n", "hash-object", "-w", "-t", "commit", "--stdin")
	testenv.Must(t, err)
	git(t, repo, "update-ref", "HEAD", strings.TrimSpace(commit))
	return repo
}

var repositoryKinds = map[string]struct{ file, text, table string }{
	"code":  {".mailmap", "Mira <mira@kiln.example>\n", "commits"},
	"inbox": {"m", "From: mira@kiln.example\nSubject: Glaze\n\nIt cracked.\n", "messages"},
}

func TestARepositoryRunsNoProgram(t *testing.T) {
	for name, kind := range repositoryKinds {
		t.Run(name, func(t *testing.T) {
			p, repo := newTrap(t), signedRepository(t, kind.file, kind.text)
			git(t, repo, "config", "mailmap.blob", ":"+kind.file) // which makes git read the index
			p.arm(t, repo)
			for _, args := range [][]string{{"log", "--format=%H"}, {"cat-file", "-t", ":" + kind.file}} {
				if _, _ = testenv.Git(repo, "", args...); p.sprung() == "" {
					t.Fatalf("plain git %s does not run the trap either", args[0])
				}
			}
			for target, table := range map[string]string{repo: kind.table, filepath.Join(repo, ".git"): kind.table, "file://" + repo: "commits"} {
				s := newSite(t, testenv.SQLite(t))
				for _, args := range [][]string{{"collect", target}, {"collect", "--full"}} {
					cmd := s.command(args...)
					cmd.Dir = repo
					if output, err := cmd.CombinedOutput(); err != nil {
						t.Fatalf("%s: %v\n%s", target, err, output)
					}
				}
				if _, rows := s.query("SELECT 1 FROM " + table); len(rows) != 1 {
					t.Errorf("%s gave %d %s", target, len(rows), table)
				}
				if runs := p.sprung(); runs != "" {
					t.Errorf("%s ran %s", target, runs)
				}
			}
		})
	}
}

func TestAPartialCloneFetchesNothing(t *testing.T) {
	for name, kind := range repositoryKinds {
		for _, remote := range []string{"kiln:glaze", "ssh://kiln.example/glaze", "git://kiln.example/glaze", "/glaze"} {
			t.Run(name+"/"+remote, func(t *testing.T) {
				p, repo := newTrap(t), signedRepository(t, kind.file, kind.text)
				blob := git(t, repo, "rev-parse", "HEAD:"+kind.file)
				testenv.Must(t, os.Remove(filepath.Join(repo, ".git", "objects", blob[:2], blob[2:])))
				for key, value := range map[string]string{"remote.origin.url": remote, "remote.origin.promisor": "true", "mailmap.blob": "HEAD:.mailmap"} {
					git(t, repo, "config", key, value)
				}
				p.arm(t, repo)
				git(t, repo, "config", "--file", ".git/included", "--unset", "core.fsmonitor")
				if _, _ = testenv.Git(repo, "", "cat-file", "-p", blob); p.sprung() == "" {
					t.Fatal("plain git does not run the trap either")
				}
				for _, target := range []string{repo, "file://" + repo} {
					said, err := newSite(t, testenv.SQLite(t)).command("collect", target).CombinedOutput()
					if err == nil && target == repo {
						t.Errorf("the lack of %s went unnoticed", kind.file)
					}
					if runs := p.sprung(); runs != "" {
						t.Errorf("%s ran %s and said %s", target, runs, said)
					}
				}
			})
		}
	}
}

func TestAURLRunsNoProgram(t *testing.T) {
	p, s := newTrap(t), newSite(t, testenv.SQLite(t))
	// Even for a user who allows every transport. Any ssh is the trap, so nothing leaves the machine.
	write(t, filepath.Join(s.home, ".gitconfig"), "[protocol]\nallow = always\n[core]\nsshCommand = "+string(p)+"\n[ssh]\nvariant = ssh\n")
	for _, target := range []string{
		"ext::" + string(p), "EXT::" + string(p), "fd::0", "--upload-pack=" + string(p), "-u" + string(p), "--config=core.sshCommand=" + string(p),
		"-oProxyCommand=" + string(p) + ":glaze", "ssh://-oProxyCommand=trap/glaze", "ssh://-oProxyCommand=trap@kiln.example/glaze", "kiln.example:-glaze",
	} {
		for _, kind := range []string{"", "git", "mail"} {
			refused(t, s.command("collect", "--kind="+kind, "--", target))
			if runs := p.sprung(); runs != "" {
				t.Errorf("%s ran %s", target, runs)
			}
		}
	}
}
