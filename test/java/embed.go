// Package java holds the Java half of the test bed, which package testbed compiles and runs.
package java

import "embed"

// POM names the jars that the sources need.
//
//go:embed pom.xml
var POM []byte

// Sources holds the Java sources, under src. Embedding them makes a change to
// one invalidate the cached results of the tests that run it.
//
//go:embed src
var Sources embed.FS
