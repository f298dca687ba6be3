package record

// MailDetail describes a message sent to a mailing list.
type MailDetail struct {
	MessageID string
}
