// Package bento adds a jms input and a jms output to Bento. Each runs the connector as a
// process of its own, through plugin/client, and takes its fields from the connector's descriptor.
package bento

import (
	"context"
	"errors"

	"github.com/warpstreamlabs/bento/public/service"

	"github.com/jms-connector/jms-connector/plugin/client"
	"github.com/jms-connector/jms-connector/schemas"
)

const componentName = "jms"

// Register adds the input and the output to environment. It runs the plugin briefly, to learn its fields.
func Register(ctx context.Context, environment *service.Environment, options client.Options) error {
	c, err := describe(ctx, options)
	if err != nil {
		return err
	}
	return errors.Join(
		environment.RegisterInput(componentName, c.inputSpec(),
			func(config *service.ParsedConfig, resources *service.Resources) (service.Input, error) {
				return c.newInput(config, resources.Logger())
			}),
		environment.RegisterBatchOutput(componentName, c.outputSpec(),
			func(config *service.ParsedConfig, _ *service.Resources) (service.BatchOutput, service.BatchPolicy, int, error) {
				policy, policyErr := config.FieldBatchPolicy(batchingField)
				maxInFlight, inFlightErr := config.FieldMaxInFlight()
				out, err := c.newOutput(config)
				return out, policy, maxInFlight, errors.Join(policyErr, inFlightErr, err)
			}),
	)
}

// connector is a plugin executable, and what it says of itself.
type connector struct {
	options    client.Options
	descriptor schemas.Descriptor
}

func describe(ctx context.Context, options client.Options) (connector, error) {
	plugin, err := client.Launch(options)
	if err != nil {
		return connector{}, err
	}
	defer plugin.Close()
	descriptor, err := plugin.Describe(ctx)
	return connector{options: options, descriptor: descriptor}, err
}

// validate lets bad settings end Bento as it starts. An error from Connect would be retried for ever.
func (c connector) validate(operation schemas.Operation, s settings) error {
	plugin, err := client.Launch(c.options)
	if err != nil {
		return err
	}
	defer plugin.Close()
	return plugin.WithContainer(s.container).Validate(context.Background(), operation, s.connection, s.operation)
}
