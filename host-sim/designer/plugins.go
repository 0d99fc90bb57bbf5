package designer

import (
	"sync"

	"github.com/jms-connector/jms-connector/plugin/client"
	"github.com/jms-connector/jms-connector/schemas"
)

// plugins keeps one plugin process, and replaces it once it is found to have crashed.
type plugins struct {
	launch func() (*client.Plugin, error)
	logf   func(format string, args ...any)

	mu      sync.Mutex
	current *client.Plugin
}

// ask makes a call that changes nothing on a broker, and so can be made again if the plugin is gone.
func (p *plugins) ask(container schemas.Values, call func(*client.Plugin) error) error {
	var gone *client.Plugin
	for {
		plugin, err := p.other(gone)
		if err != nil {
			return err
		}
		if err = call(plugin.WithContainer(container)); !client.IsPluginGone(err) || gone != nil {
			return err
		}
		gone = plugin
	}
}

// other gives the current plugin, or a new one if that is the one that is gone.
func (p *plugins) other(gone *client.Plugin) (_ *client.Plugin, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if gone != nil && gone == p.current {
		p.logf("restarting the plugin, which has ended")
		gone.Close()
		p.current = nil
	}
	if p.current == nil {
		p.current, err = p.launch()
	}
	return p.current, err
}

func (p *plugins) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current != nil {
		p.current.Close()
	}
}
