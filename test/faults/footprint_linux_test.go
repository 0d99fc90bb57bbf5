package faults

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/prometheus/procfs"

	"github.com/jms-connector/jms-connector/test/faults/ledger"
)

const (
	mib = 1 << 20
	// An aged process may have this many more than a fresh one: a connection that is
	// opened on demand has some, whereas a leak would add at least one for each fault.
	spareGoroutines, spareDescriptors = 4, 3
	// spareMemory, with a quarter of the earlier figure, is how far memory may drift and still be flat.
	spareMemory = 8 * mib
)

// process is a host or its plugin.
type process struct {
	name string
	pid  int
	said *transcript
}

func (h *host) processes() []process {
	return []process{{h.name, h.cmd.Process.Pid, &h.said}, {h.name + "'s plugin", h.plugin.Load().Pid, &h.pluginSaid}}
}

// memory is the resident size without mapped files, such as the program's own code.
func (p process) memory() (int, error) {
	proc, err := procfs.NewProc(p.pid)
	if err != nil {
		return 0, err
	}
	status, err := proc.NewStatus()
	return int(status.RssAnon), err
}

func (p process) descriptors() (int, error) {
	proc, err := procfs.NewProc(p.pid)
	if err != nil {
		return 0, err
	}
	return proc.FileDescriptorsLen()
}

// creators finds who started each goroutine in the dump that SIGQUIT makes a Go process print.
var creators = regexp.MustCompile(`(?m)^created by (\S+)`)

// goroutines leaves out the runtime's own, whose number depends on how the collector has run.
func (p process) goroutines() (started []string) {
	for _, match := range creators.FindAllStringSubmatch(p.said.String(), -1) {
		if !strings.HasPrefix(match[1], "runtime.") {
			started = append(started, match[1])
		}
	}
	slices.Sort(started)
	return started
}

// working gives the hosts under test that carry messages now.
func (l *lane) working() []*node {
	consumer, _ := l.holding()
	return []*node{l.sender, consumer}
}

// memoryLog holds each process's sizes, taken as messages passed.
type memoryLog map[process][]int

func (l *lane) sampleMemory() error {
	for _, n := range l.working() {
		for _, p := range n.host.processes() {
			size, err := p.memory()
			if err != nil {
				return err
			}
			l.memory[p] = append(l.memory[p], size)
		}
	}
	return nil
}

// drift is a process's median memory in the second quarter of its life, when it has warmed up, and in the last.
type drift struct {
	name        string
	early, late int
}

func (d drift) flat() bool { return d.late <= d.early+d.early/4+spareMemory }

func (d drift) String() string {
	return fmt.Sprintf("%s, from %.1f to %.1f MiB", d.name, float64(d.early)/mib, float64(d.late)/mib)
}

// drifts covers the processes that lived long enough to have one.
func (m memoryLog) drifts() (drifts []drift) {
	const enough = 32
	median := func(sizes []int) int { return slices.Sorted(slices.Values(sizes))[len(sizes)/2] }
	for p, sizes := range m {
		if quarter := len(sizes) / 4; len(sizes) >= enough {
			drifts = append(drifts, drift{p.name, median(sizes[quarter : 2*quarter]), median(sizes[len(sizes)-quarter:])})
		}
	}
	return drifts
}

// footprint is what an idle process holds.
type footprint struct {
	process
	descriptors int
	goroutines  []string
}

// inspect lets the lane fall idle, takes the footprints of its working processes, which ends them, and starts others.
func (l *lane) inspect() (footprints []footprint, err error) {
	if err := l.settle(); err != nil {
		return nil, err
	}
	l.record(ledger.Event{Kind: ledger.Struck, Fault: inspection})
	nodes := l.working()
	for _, n := range nodes {
		h := n.host
		for _, p := range h.processes() {
			descriptors, err := p.descriptors()
			if err != nil {
				return nil, err
			}
			footprints = append(footprints, footprint{process: p, descriptors: descriptors})
		}
		// The host is held still, so that it does not react to its plugin's end before it has its own signal.
		err := errors.Join(h.signal(syscall.SIGSTOP), h.plugin.Load().Signal(syscall.SIGQUIT),
			h.signal(syscall.SIGQUIT), h.signal(syscall.SIGCONT), l.replace(n))
		if err != nil {
			return nil, err
		}
	}
	for i := range footprints {
		if footprints[i].goroutines = footprints[i].process.goroutines(); footprints[i].goroutines == nil {
			return nil, fmt.Errorf("%s printed no goroutines", footprints[i].name)
		}
	}
	return footprints, l.recover(inspection)
}

// checkLeaks compares the processes that went through the faults with the fresh ones that take their place.
func (l *lane) checkLeaks() error {
	aged, err := l.inspect()
	if err != nil {
		return err
	}
	fresh, err := l.inspect()
	if err != nil {
		return err
	}
	for i, old := range aged {
		if old.descriptors > fresh[i].descriptors+spareDescriptors {
			l.bed.t.Errorf("%s has %d descriptors, and a fresh one %d", old.name, old.descriptors, fresh[i].descriptors)
		}
		if len(old.goroutines) > len(fresh[i].goroutines)+spareGoroutines {
			l.bed.t.Errorf("%s has goroutines from %q, and a fresh one from %q", old.name, old.goroutines, fresh[i].goroutines)
		}
	}
	return nil
}
