package wire

// These objects only ride inside others, such as advisory messages. The loose
// encoding gives no length to skip by, so each has to be described.

type networkBridgeFilter struct{}

func (*networkBridgeFilter) typeCode() uint8 { return typeNetworkBridgeFilter }
func (*networkBridgeFilter) fields(c *codec) {
	c.skipObject() // broker id
	c.skipInt32()  // message TTL
	c.skipInt32()  // consumer TTL
}
