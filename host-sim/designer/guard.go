package designer

import (
	"crypto/subtle"
	"net"
	"net/http"
	"strings"
)

// contentPolicy lets the page load and call only its own server, and has the browser refuse any string as markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// guard lets through the requests of the page itself, with the token taken off their path.
func (s *Server) guard(next http.Handler) http.Handler {
	next = http.StripPrefix("/"+s.token, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cache-Control", "no-store")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")

		token, _, hasSlash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		origin := r.Header.Get("Origin")
		switch {
		case subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1:
			http.Error(w, "Open the whole URL that host-sim design printed. Its token is new at each start.", http.StatusUnauthorized)
		case !s.isOwnHost(r.Host):
			http.Error(w, "The design page answers only as 127.0.0.1 or localhost, on its own port.", http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "The design page takes no requests from other pages.", http.StatusForbidden)
		case !hasSlash:
			http.Redirect(w, r, "/"+s.token+"/", http.StatusFound)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isOwnHost refuses a name that someone else has pointed at loopback.
func (s *Server) isOwnHost(host string) bool {
	name, port, err := net.SplitHostPort(host)
	if err != nil {
		name, port = host, "80"
	}
	return (name == "127.0.0.1" || strings.EqualFold(name, "localhost")) && strings.HasSuffix(s.listener.Addr().String(), ":"+port)
}
