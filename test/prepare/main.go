// Command prepare fills the Java test bed's cache before the tests run. Where it cannot,
// it says which suites will be skipped, since "go test" keeps quiet about skips.
package main

import (
	"errors"
	"log"

	"github.com/jms-connector/jms-connector/test/testbed"
)

func main() {
	log.SetFlags(0)
	switch err := testbed.Prepare(); {
	case errors.Is(err, testbed.ErrNoJava):
		log.Printf("SKIPPING every test on ActiveMQ, on Artemis or with the Java peer; they need JDK 17 or later and Maven.\n%v", err)
	case err != nil:
		log.Fatal(err)
	}
}
