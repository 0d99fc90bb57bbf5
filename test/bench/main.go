// Command bench runs the connector and ActiveMQ's Java client in turn on one real broker, and prints their rates.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/jms-connector/jms-connector/plugin/client"
	"github.com/jms-connector/jms-connector/test/testbed"
)

type options struct {
	binaries    string
	count, size int
	rounds      int
	only        *regexp.Regexp
}

func main() {
	var o options
	flag.StringVar(&o.binaries, "bin", "bin", "the directory of host-sim and jms-connector")
	flag.IntVar(&o.count, "count", 40_000, "messages in a run; runs that sync the disk for each message move an eighth of it")
	flag.IntVar(&o.size, "size", 1024, "bytes in a body")
	flag.IntVar(&o.rounds, "rounds", 5, "measured rounds, after one to warm up")
	only := flag.String("only", "", "run only the comparisons whose name matches this regular expression")
	flag.Parse()
	log.SetFlags(0)
	var err error
	if o.only, err = regexp.Compile(*only); err == nil {
		err = run(o)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(o options) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	directory, err := os.MkdirTemp("", "jms-connector-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(directory)) }()
	broker, err := testbed.StartActiveMQ(directory, testbed.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, broker.Stop()) }()
	java, err := testbed.StartJavaBench(broker)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, java.Stop()) }()
	plugin, err := client.Launch(client.Options{Path: filepath.Join(o.binaries, "jms-connector")})
	if err != nil {
		return err
	}
	defer plugin.Close()

	ours := &connector{plugin: plugin, hostSim: filepath.Join(o.binaries, "host-sim"), url: broker.URL(), scratch: directory}
	chosen := slices.DeleteFunc(comparisons(java, ours), func(c comparison) bool { return !o.only.MatchString(c.name) })
	for round := range o.rounds + 1 {
		log.Printf("round %d of %d (0 warms up)", round, o.rounds)
		for _, c := range chosen {
			if err := c.runRound(ctx, java, o, round > 0); err != nil {
				return err
			}
		}
	}
	return report(o, chosen)
}

// runRound gives each contender a turn, and checks that it moved every message.
func (c comparison) runRound(ctx context.Context, java *testbed.JavaBench, o options, measured bool) error {
	for _, contender := range c.contenders {
		w := testbed.Workload{Queue: "bench", Count: o.count, BodySize: o.size}
		if contender.slow {
			w.Count = max(1, w.Count/8)
		}
		left := w.Count
		if c.receives {
			left = 0
			if _, err := java.SendBatched(ctx, w, batchSize(w)); err != nil {
				return err
			}
		}
		result, err := contender.run(ctx, w)
		if err != nil {
			return fmt.Errorf("%s, %s: %w", c.name, contender.name, err)
		}
		found, err := java.Drain(ctx, w.Queue, left)
		if err != nil {
			return err
		}
		if result.Messages != w.Count || found != left {
			return fmt.Errorf("%s, %s: moved %d of %d messages, and the queue then had %d, not %d", c.name, contender.name, result.Messages, w.Count, found, left)
		}
		if measured {
			contender.rates = append(contender.rates, float64(w.Count)*float64(time.Second)/float64(result.Elapsed))
		}
	}
	return nil
}

func report(o options, chosen []comparison) error {
	table := fmt.Sprintf("Persistent text messages of %d bytes, in messages a second, over %d rounds.\n\nWork\tClient\tMedian\tRange\tAgainst Java\n", o.size, o.rounds)
	for _, c := range chosen {
		for _, contender := range c.contenders {
			table += fmt.Sprintf("%s\t%s\t%.0f\t%.0f-%.0f\t%.2fx\n", c.name, contender.name, median(contender.rates),
				slices.Min(contender.rates), slices.Max(contender.rates), median(contender.rates)/median(c.contenders[0].rates))
		}
	}
	aligned := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, err := aligned.Write([]byte(table))
	return errors.Join(err, aligned.Flush())
}

func median(rates []float64) float64 {
	sorted := slices.Sorted(slices.Values(rates))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
