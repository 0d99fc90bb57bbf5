package schemas

import (
	"errors"
	"os"
	"strings"
	"time"
)

// Connection holds the settings that every provider shares.
type Connection struct {
	URL            string
	ServerType     string
	Username       string
	Password       string
	PasswordFile   string
	PasswordEnv    string
	ClientID       string
	ConnectTimeout time.Duration
	RequestTimeout time.Duration
	// Provider holds the values of the fields that the URL's provider declares for itself.
	Provider Values
}

// Values makes Connection a Settings.
func (c Connection) Values() Values { return append(Encode(&c), c.Provider...) }

// Bindings makes Connection a Form.
func (c *Connection) Bindings() []Binding {
	return []Binding{
		BindText(&c.URL, Field{
			ID: "url", Label: "URL", Required: true,
			Help: "The broker's address, such as activemq://localhost:61616, or embedded: for the built-in broker.",
		}),
		BindText(&c.ServerType, Field{
			ID: "server_type", Label: "Server Type",
			Help: "Which broker a tcp:// or ssl:// URL leads to, such as activemq. Other URLs say so themselves.",
		}),
		BindText(&c.Username, Field{ID: "username", Label: "Username", Help: "The user to log in as."}),
		BindText(&c.Password, Field{ID: "password", Label: "Password", Secret: true, Help: "The user's password."}),
		BindText(&c.PasswordFile, Field{
			ID: "password_file", Label: "Password File",
			Help: "A file whose first line is the password.",
		}),
		BindText(&c.PasswordEnv, Field{
			ID: "password_env", Label: "Password Variable",
			Help: "An environment variable that holds the password.",
		}),
		BindText(&c.ClientID, Field{
			ID: "client_id", Label: "Client ID",
			Help: "Names the connection on the broker. Only one connection at a time can have it, and durable subscriptions belong to it.",
		}),
		BindDuration(&c.ConnectTimeout, Field{
			ID: "connect_timeout", Label: "Connect Timeout", Default: "10000", Range: &Range{1, hourMillis},
			Help: "How long to try each host.",
		}),
		BindDuration(&c.RequestTimeout, Field{
			ID: "request_timeout", Label: "Request Timeout", Default: "30000", Range: &Range{1, hourMillis},
			Help: "How long the broker may take to confirm a send, a commit or any other request.",
		}),
	}
}

// resolvePassword puts the password from a file or the environment into c.Password.
func (c *Connection) resolvePassword(problems *Problems) {
	switch {
	case c.PasswordFile != "" && (c.Password != "" || c.PasswordEnv != ""):
		problems.Check("password_file", errOnePassword)
	case c.PasswordEnv != "" && c.Password != "":
		problems.Check("password_env", errOnePassword)
	case c.PasswordFile != "":
		content, err := ReadTextFile(c.PasswordFile)
		problems.Check("password_file", err)
		line, _, _ := strings.Cut(content, "\n")
		c.Password = strings.TrimSuffix(line, "\r")
	case c.PasswordEnv != "":
		var found bool
		if c.Password, found = os.LookupEnv(c.PasswordEnv); !found {
			// The name is not repeated: it may be the password, put in the wrong field.
			problems.Addf("password_env", "names an environment variable that is not set")
		}
	}
}

var errOnePassword = errors.New("give only one of password, password_file and password_env")
