//go:build unix

package testenv

import (
	"os"
	"os/exec"
	"syscall"
)

// PostgreSQL refuses to run as root, so root runs it as this user, nobody.
const nobody = 65534

func handOver(dir string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(dir, nobody, nobody)
}

func dropPrivileges(cmd *exec.Cmd) {
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
}
