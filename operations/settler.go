package operations

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/jms-connector/jms-connector/jms"
)

// settlement takes one delivery off the broker, once the documents that go with it are published.
// An execution's output, a dead letter's copy and a moved message all travel this way.
type settlement struct {
	tag jms.Tag
	// untagged has no delivery to settle: that is settled already, or went with its link.
	untagged bool
	// reject leaves dead-lettering to the broker.
	reject bool
	// documents get their results from the settler.
	documents []outgoing
	// provable names the documents' destinations that last, as the host wrote them.
	provable []string
	// ahead says that later executions have run, whose documents must not overtake these.
	ahead bool
	// job is the operation's own record of the delivery, if it keeps one.
	job *job
}

// refusal is why the documents are not all published, in which case the delivery is not settled either.
func (s *settlement) refusal() *jms.Error {
	for i := range s.documents {
		if d := &s.documents[i]; d.result.Err != nil && !d.hasNobodyToReach() {
			return d.result.Err
		}
	}
	return nil
}

// abandon fails the documents of settlements that will not be carried out.
func abandon(lot []settlement, cause error) {
	for i := range lot {
		for _, d := range appendUnsent(nil, &lot[i], nil) {
			d.finish("", cause)
		}
	}
}

// hasNobodyToReach reports whether d is a reply whose temporary destination went with the requester.
func (o *outgoing) hasNobodyToReach() bool {
	return o.fleeting && o.result.Err != nil && o.result.Err.Kind == jms.ErrRejected
}

// settler carries out settlements for one consumer, one lot at a time.
type settler struct {
	consumer   jms.Consumer
	transacted bool
	// to and connection are where documents go. That is the consumer's own connection, unless bridging.
	to         target
	connection jms.Connection
	bridging   bool
	// publisher is opened for the first document that needs it, so a listener needs no right to send until then.
	publisher *groupPublisher
	// halted, once it is set, fails every lot: one that is ahead has not been published.
	halted error
}

// inCommit reports whether d is published by the commit that settles its delivery. The others are confirmed before that.
func (s *settler) inCommit(of *settlement, d *outgoing) bool {
	// A broker whose commits cover a session refuses blindly, so a vanished requester would undo the execution.
	blind := d.fleeting && s.to.Provider.Capabilities.SessionCommits
	return s.transacted && !s.bridging && !of.untagged && !blind
}

// cut says how many of the pending settlements make the next lot.
func (s *settler) cut(pending []settlement, from *sourcePlan) int {
	count, size, documents, budget := len(pending), 0, 0, from.budget.bytes()
	if s.transacted {
		count = from.transactionLimit(count)
	}
	for i := range count {
		for d := range pending[i].documents {
			if document := &pending[i].documents[d]; s.inCommit(&pending[i], document) {
				size, documents = size+document.size+brokerOverhead, documents+1
			}
		}
		if documents > 0 && (size > budget || from.transactionLimit(documents) < documents || from.Provider.Capabilities.SessionCommits) {
			return max(i, 1)
		}
	}
	return count
}

// settle fails only if the deliveries that have no refusal may not be settled.
func (s *settler) settle(ctx context.Context, lot []settlement) error {
	s.publishAhead(ctx, lot)
	if err := s.reject(ctx, lot); err != nil {
		return err
	}
	for {
		tags, documents := make([]jms.Tag, 0, len(lot)), []*outgoing(nil)
		for i := range lot {
			s.halted = cmp.Or(s.halted, haltAt(&lot[i]))
			if one := &lot[i]; !one.untagged && !one.reject && one.refusal() == nil {
				tags, documents = append(tags, one.tag), appendUnsent(documents, one, nil)
			}
		}
		switch {
		case s.halted != nil:
			abandon(lot, s.halted)
			return s.halted
		case len(tags) == 0:
			return nil
		case !s.transacted:
			return s.consumer.Ack(ctx, tags)
		case len(documents) == 0:
			return s.consumer.Commit(ctx, tags)
		}
		// A refused document holds back only its own delivery, and the others are tried again.
		refused, err := s.relay(ctx, tags, documents)
		if err != nil && slices.ContainsFunc(lot, func(one settlement) bool { return one.ahead }) {
			s.halted = jms.RolledBack(err)
		}
		if !refused {
			return err
		}
	}
}

func appendUnsent(to []*outgoing, of *settlement, except func(*settlement, *outgoing) bool) []*outgoing {
	for i := range of.documents {
		if d := &of.documents[i]; d.message != nil && (except == nil || !except(of, d)) {
			to = append(to, d)
		}
	}
	return to
}

func (s *settler) relay(ctx context.Context, tags []jms.Tag, documents []*outgoing) (refused bool, err error) {
	messages := make([]*jms.Message, len(documents))
	for i, d := range documents {
		messages[i] = d.message
	}
	relayer, err := ability[jms.Relayer](s.consumer)
	var ids []string
	if err == nil {
		ids, err = relayer.Relay(ctx, tags, messages)
	}
	if blamed, ok := errors.AsType[*jms.BatchError](err); ok && s.connection.Err() == nil {
		documents[blamed.Index].finish("", blamed.Err)
		return true, nil
	}
	for i, d := range documents {
		if err != nil {
			d.finish("", err)
		} else {
			d.finish(ids[i], nil)
		}
	}
	return false, err
}

func (s *settler) publishAhead(ctx context.Context, lot []settlement) {
	var ahead []*outgoing
	for i := range lot {
		if lot[i].refusal() == nil {
			ahead = appendUnsent(ahead, &lot[i], s.inCommit)
		}
	}
	if len(ahead) == 0 {
		return
	}
	if err := s.openPublisher(ctx); err != nil {
		for _, d := range ahead {
			d.finish("", err)
		}
		return
	}
	documents := make([]outgoing, len(ahead))
	for i, d := range ahead {
		documents[i] = *d
	}
	_ = s.publisher.publish(ctx, documents) // Only its report could fail it.
	for i, d := range ahead {
		*d = documents[i]
	}
}

func (s *settler) openPublisher(ctx context.Context) error {
	if s.publisher != nil {
		return nil
	}
	producer, err := s.connection.NewProducer(ctx)
	if err == nil {
		s.publisher = newGroupPublisher(s.to, producer, unreported)
	}
	return err
}

func (s *settler) reject(ctx context.Context, lot []settlement) error {
	var tags []jms.Tag
	for i := range lot {
		if lot[i].reject && !lot[i].untagged {
			tags = append(tags, lot[i].tag)
		}
	}
	if len(tags) == 0 {
		return nil
	}
	rejecter, err := ability[jms.Rejecter](s.consumer)
	if err != nil {
		return err
	}
	return rejecter.Reject(ctx, tags)
}

// close hands back what is unsettled, and leaves nothing behind on a connection that others go on using.
func (s *settler) close(ctx context.Context, seen []jms.Tag) error {
	if s.publisher != nil {
		_ = s.publisher.producer.Close(ctx) // Every document has had its answer.
	}
	return s.consumer.Close(ctx, seen)
}
