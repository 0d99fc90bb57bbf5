// Command api stands in for the order API of the orders example. It prints each order, and accepts it.
package main

import (
	"encoding/json"
	"flag"
	"io"
	"log"
	"net/http"
)

func main() {
	address := flag.String("address", "127.0.0.1:8080", "where to listen")
	flag.Parse()
	http.HandleFunc("POST /customers/{customer}/orders", func(w http.ResponseWriter, r *http.Request) {
		order, _ := io.ReadAll(io.LimitReader(r.Body, 1<<20))
		log.Printf("%q ordered %s", r.PathValue("customer"), order)
		_ = json.NewEncoder(w).Encode(map[string]string{"reference": "R-" + r.Header.Get("Idempotency-Key")})
	})
	log.Printf("listening on http://%s", *address)
	log.Fatal(http.ListenAndServe(*address, nil))
}
