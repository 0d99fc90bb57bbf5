package wire

// These objects only ride inside others, such as advisory messages. The loose
// encoding gives no length to skip by, so each has to be described.

type xaTransactionID struct{ global, branch []byte }

func (*xaTransactionID) typeCode() uint8 { return typeXATransactionID }
func (id *xaTransactionID) fields(c *codec) {
	c.skipInt32() // format
	c.bytes(&id.global)
	c.bytes(&id.branch)
}

type networkBridgeFilter struct{}

func (*networkBridgeFilter) typeCode() uint8 { return typeNetworkBridgeFilter }
func (*networkBridgeFilter) fields(c *codec) {
	c.skipObject() // broker id
	c.skipInt32()  // message TTL
	c.skipInt32()  // consumer TTL
}

type removeSubscriptionInfo struct{ Header }

func (*removeSubscriptionInfo) typeCode() uint8 { return typeRemoveSubscriptionInfo }
func (v *removeSubscriptionInfo) fields(c *codec) {
	v.header(c)
	c.skipObject() // connection id
	c.skipString() // subscription name
	c.skipString() // client id
}
