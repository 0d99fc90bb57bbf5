package certstore

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/jms-connector/jms-connector/schemas"
)

// A store's format is told by its content, as Java has long written PKCS12 into files named .jks.

func isJKS(content []byte) bool { return bytes.HasPrefix(content, []byte{0xFE, 0xED, 0xFE, 0xED}) }
func isPEM(content []byte) bool { return bytes.Contains(content, []byte("-----BEGIN ")) }

// LoadTrusted reads the certificates of a trust store.
func LoadTrusted(path, password string) ([]*x509.Certificate, error) {
	content, err := schemas.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var encoded [][]byte
	switch {
	case isJKS(content):
		encoded, err = trustedInJKS(content, password)
	case isPEM(content):
		for _, block := range pemBlocks(content) {
			if block.Type == "CERTIFICATE" {
				encoded = append(encoded, block.Bytes)
			}
		}
	default:
		encoded, err = trustedInPKCS12(content, password)
	}
	if err != nil {
		return nil, err
	}
	if len(encoded) == 0 {
		return nil, errors.New("holds no trusted certificate")
	}
	return x509.ParseCertificates(slices.Concat(encoded...))
}

func pemBlocks(content []byte) (blocks []*pem.Block) {
	for block, rest := pem.Decode(bytes.TrimPrefix(content, []byte("\uFEFF"))); block != nil; block, rest = pem.Decode(rest) {
		blocks = append(blocks, block)
	}
	return blocks
}

func openJKS(content []byte, password string) (keystore.KeyStore, error) {
	store := keystore.New(keystore.WithOrderedAliases())
	if err := store.Load(bytes.NewReader(content), []byte(password)); err != nil {
		return store, fmt.Errorf("is a JKS store that cannot be opened, so its password is wrong or it is damaged: %w", err)
	}
	return store, nil
}

func trustedInJKS(content []byte, password string) (encoded [][]byte, err error) {
	store, err := openJKS(content, password)
	for _, alias := range store.Aliases() {
		if entry, err := store.GetTrustedCertificateEntry(alias); err == nil {
			encoded = append(encoded, entry.Certificate.Content)
		}
	}
	return encoded, err
}

func trustedInPKCS12(content []byte, password string) ([][]byte, error) {
	certificates, err := pkcs12.DecodeTrustStore(content, password)
	if err != nil {
		return nil, pkcs12Error(err)
	}
	return rawOf(certificates), nil
}

func pkcs12Error(err error) error {
	if errors.Is(err, pkcs12.ErrIncorrectPassword) {
		return errors.New("is a PKCS12 store, and its password is wrong")
	}
	return fmt.Errorf("is not PEM or JKS, and cannot be read as PKCS12: %w", err)
}

func rawOf(certificates []*x509.Certificate) (encoded [][]byte) {
	for _, certificate := range certificates {
		encoded = append(encoded, certificate.Raw)
	}
	return encoded
}

type keyAccess struct{ storePassword, keyPassword, alias string }

// loadIdentity brings every format to PEM, from which the standard library makes the pair and checks that it matches.
func loadIdentity(path string, access keyAccess) (*tls.Certificate, error) {
	content, err := schemas.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var blocks []*pem.Block
	switch {
	case isJKS(content):
		blocks, err = identityInJKS(content, access)
	case access.alias != "":
		err = errors.New("is not a JKS store, so key_alias does not apply; it must hold one key")
	case isPEM(content):
		blocks, err = identityInPEM(content, cmp.Or(access.keyPassword, access.storePassword))
	default:
		blocks, err = identityInPKCS12(content, access.storePassword)
	}
	if err != nil {
		return nil, err
	}
	var text []byte
	for _, block := range blocks {
		text = append(text, pem.EncodeToMemory(block)...)
	}
	identity, err := tls.X509KeyPair(text, text)
	if err != nil {
		return nil, fmt.Errorf("must hold a certificate and its private key: %w", err)
	}
	return &identity, nil
}

func blocksOf(key []byte, chain [][]byte) []*pem.Block {
	blocks := []*pem.Block{{Type: "PRIVATE KEY", Bytes: key}}
	for _, certificate := range chain {
		blocks = append(blocks, &pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	}
	return blocks
}

func identityInJKS(content []byte, access keyAccess) ([]*pem.Block, error) {
	store, err := openJKS(content, access.storePassword)
	if err != nil {
		return nil, err
	}
	aliases := slices.DeleteFunc(store.Aliases(), func(alias string) bool { return !store.IsPrivateKeyEntry(alias) })
	alias := access.alias
	if alias == "" && len(aliases) == 1 {
		alias = aliases[0]
	}
	if !store.IsPrivateKeyEntry(alias) {
		return nil, fmt.Errorf("has the keys [%s], and key_alias must name one of them", strings.Join(aliases, ", "))
	}
	entry, err := store.GetPrivateKeyEntry(alias, []byte(cmp.Or(access.keyPassword, access.storePassword)))
	if err != nil {
		return nil, fmt.Errorf("has a key that cannot be opened, so key_password is wrong or missing: %w", err)
	}
	var chain [][]byte
	for _, certificate := range entry.CertificateChain {
		chain = append(chain, certificate.Content)
	}
	return blocksOf(entry.PrivateKey, chain), nil
}

func identityInPKCS12(content []byte, password string) ([]*pem.Block, error) {
	key, leaf, issuers, err := pkcs12.DecodeChain(content, password)
	if err != nil {
		return nil, pkcs12Error(err)
	}
	encoded, err := x509.MarshalPKCS8PrivateKey(key)
	return blocksOf(encoded, append([][]byte{leaf.Raw}, rawOf(issuers)...)), err
}

func identityInPEM(content []byte, password string) ([]*pem.Block, error) {
	blocks := pemBlocks(content)
	for _, block := range blocks {
		if block.Headers["DEK-Info"] != "" {
			return nil, errors.New(`has a key in OpenSSL's old encryption; convert it with "openssl pkcs8 -topk8"`)
		}
		if block.Type != "ENCRYPTED PRIVATE KEY" {
			continue
		}
		key, err := pkcs8.ParsePKCS8PrivateKey(block.Bytes, []byte(password))
		if err != nil {
			return nil, errors.New("has an encrypted key, and its password is wrong or missing")
		}
		block.Type = "PRIVATE KEY"
		if block.Bytes, err = x509.MarshalPKCS8PrivateKey(key); err != nil {
			return nil, err
		}
	}
	return blocks, nil
}
