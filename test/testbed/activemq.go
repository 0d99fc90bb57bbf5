package testbed

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// The one account of a test broker. Connecting with neither a user name nor a
// password works too; any other pair is refused.
const (
	Username = "app"
	Password = "s3cret-pw"
)

// Prefixes of the queue names that a test broker treats specially.
const (
	// LimitedPrefix queues hold 1 MiB in memory, and then block their producers.
	LimitedPrefix = "limited."
	// ForbiddenPrefix queues refuse every producer and consumer.
	ForbiddenPrefix = "forbidden."
	// NoDLQPrefix queues work, but their dead-letter queues, "DLQ." and the name, refuse every producer.
	NoDLQPrefix = "nodlq."
)

// DefaultMaxFrameSize is the limit on one OpenWire frame, in bytes, unless Options
// sets another. It is what ActiveMQ 5.17 ships with.
const DefaultMaxFrameSize = 100 << 20

// Options changes a broker's settings. The zero value changes none.
type Options struct {
	// MaxFrameSize replaces DefaultMaxFrameSize.
	MaxFrameSize int
	// TLS adds ssl:// connectors to a test broker, beside its plain one.
	TLS []TLSConnector
}

// TLSConnector is one ssl:// port of a broker.
type TLSConnector struct {
	// KeyStore is the path of a PKCS12 file with the port's certificate and key, under Password.
	KeyStore string
	// ClientAuthority, the path of a PEM certificate, makes the port need a client certificate that it signed.
	ClientAuthority string
	// Protocols replaces "TLSv1.2,TLSv1.3".
	Protocols string
}

func (c TLSConnector) flags(number int) []string {
	prefix := fmt.Sprintf("-Dtestbed.tls.%d.", number)
	return []string{
		prefix + "keyStore=" + c.KeyStore, prefix + "clientAuthority=" + c.ClientAuthority,
		prefix + "protocols=" + cmp.Or(c.Protocols, "TLSv1.2,TLSv1.3"),
	}
}

// ActiveMQ is a real ActiveMQ Classic in a JVM of its own, with a 1 GiB heap and
// stock KahaDB. It is safe for concurrent use.
type ActiveMQ struct {
	flags []string
	// ports are the plain one, and then those of Options.TLS.
	ports    []string
	isShared bool
	log      logTail

	mu  sync.Mutex
	jvm *jvm // nil while the broker is down
}

// StartActiveMQ starts a broker fit for measuring: stock JIT settings, no plugins
// and no scheduler. It keeps its data in dir. The caller stops it.
func StartActiveMQ(dir string, opts Options) (*ActiveMQ, error) {
	return startActiveMQ(dir, opts, nil)
}

// ActiveMQFor gives the test broker that the whole test binary shares, starting it
// on first use. Tests keep apart by using Name; none may kill, restart or stop it.
//
// A test broker has a scheduler, the account Username, and the special queues of
// LimitedPrefix, ForbiddenPrefix and NoDLQPrefix.
func ActiveMQFor(t testing.TB) *ActiveMQ {
	t.Helper()
	broker, err := sharedActiveMQ()
	skipOrFail(t, err)
	return broker
}

// OwnActiveMQ starts a test broker that only t uses, and so may kill. It goes when t ends.
func OwnActiveMQ(t testing.TB) *ActiveMQ {
	t.Helper()
	return OwnActiveMQWith(t, Options{})
}

// OwnActiveMQWith is OwnActiveMQ with other settings.
func OwnActiveMQWith(t testing.TB, opts Options) *ActiveMQ {
	t.Helper()
	broker, err := startTestActiveMQ(t.TempDir(), opts)
	skipOrFail(t, err)
	t.Cleanup(func() {
		if err := broker.Kill(); err != nil {
			t.Error(err)
		}
		if t.Failed() {
			t.Logf("the broker's log:\n%s", broker.Log())
		}
	})
	return broker
}

var sharedActiveMQ = sync.OnceValues(func() (*ActiveMQ, error) {
	dir, err := sharedTempDir("activemq")
	if err != nil {
		return nil, err
	}
	broker, err := startTestActiveMQ(dir, Options{})
	if err != nil {
		return nil, err
	}
	broker.isShared = true
	afterAllTests(broker.jvm.kill)
	return broker, nil
})

func startTestActiveMQ(dir string, opts Options) (*ActiveMQ, error) {
	fixtures := []string{"-Dtestbed.fixtures=true", "-Dtestbed.username=" + Username, "-Dtestbed.password=" + Password}
	return startActiveMQ(dir, opts, append(fixtures, quickStartFlags...))
}

func startActiveMQ(dir string, opts Options, flags []string) (*ActiveMQ, error) {
	maxFrameSize := cmp.Or(opts.MaxFrameSize, DefaultMaxFrameSize)
	b := &ActiveMQ{flags: append(flags, "-Dtestbed.data="+dir, fmt.Sprint("-Dtestbed.maxFrameSize=", maxFrameSize))}
	b.ports = slices.Repeat([]string{"0"}, 1+len(opts.TLS))
	for i, connector := range opts.TLS {
		b.flags = append(b.flags, connector.flags(i+1)...)
	}
	var err error
	if b.jvm, b.ports, err = b.launch(); err != nil {
		return nil, err
	}
	return b, nil
}

// launch returns once the broker accepts connections: on each of b.ports or, where that is 0, on a free one.
func (b *ActiveMQ) launch() (process *jvm, ports []string, err error) {
	process, err = startJVM("testbed.Broker", append([]string{"-Dtestbed.ports=" + strings.Join(b.ports, ",")}, b.flags...), &b.log)
	if err != nil {
		return nil, nil, err
	}
	announced := make(chan error, 1)
	var announcedPorts string
	go func() {
		_, err := fmt.Fscanln(process.stdout, &announcedPorts)
		announced <- errors.Join(err, process.stdout.Close())
	}()
	select {
	case err = <-announced:
	case <-time.After(patience):
		err = fmt.Errorf("no answer in %v", patience)
	}
	if err != nil {
		return nil, nil, errors.Join(process.kill(), process.failure(fmt.Errorf("it did not start: %w", err)))
	}
	return process, strings.Split(announcedPorts, ","), nil
}

// Addr gives "127.0.0.1:PORT", which a restart does not change.
func (b *ActiveMQ) Addr() string { return "127.0.0.1:" + b.ports[0] }

// TLSAddr is Addr for the connector at this index of Options.TLS.
func (b *ActiveMQ) TLSAddr(index int) string { return "127.0.0.1:" + b.ports[1+index] }

// URL gives the connector's url for this broker.
func (b *ActiveMQ) URL() string { return "activemq://" + b.Addr() }

// Log gives the latest of the broker's warnings and errors.
func (b *ActiveMQ) Log() string { return b.log.String() }

// Kill ends the broker as kill -9 does, and returns once it is gone. It is harmless if the broker is down.
func (b *ActiveMQ) Kill() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.end((*jvm).kill)
}

// Stop shuts the broker down cleanly, keeping its data. It is harmless if the broker is down.
func (b *ActiveMQ) Stop() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.end((*jvm).stop)
}

// Restart starts the broker again on the same port and data, and returns once it
// accepts connections. A running broker is first stopped cleanly; for a crash, Kill it first.
func (b *ActiveMQ) Restart() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	err := b.end((*jvm).stop)
	if err == nil {
		b.jvm, _, err = b.launch()
	}
	return err
}

func (b *ActiveMQ) end(how func(*jvm) error) error {
	if b.isShared {
		return errors.New("other tests share this broker; use OwnActiveMQ to get one that may go down")
	}
	process := b.jvm
	if process == nil {
		return nil
	}
	b.jvm = nil
	return how(process)
}
