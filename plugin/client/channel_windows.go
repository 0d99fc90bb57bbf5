package client

import "github.com/hashicorp/go-plugin"

// secureChannel uses mutual TLS, as the plugin listens on a loopback port here.
func secureChannel(config *plugin.ClientConfig) (launched func(), err error) {
	config.AutoMTLS = true
	return func() {}, nil
}
