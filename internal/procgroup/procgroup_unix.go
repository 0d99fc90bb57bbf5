//go:build unix

package procgroup

import (
	"os/exec"
	"syscall"
)

// Isolate makes cmd start in a process group of its own.
func Isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// Kill ends an isolated command and everything that it started.
func Kill(cmd *exec.Cmd) error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
