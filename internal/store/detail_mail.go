package store

var mailDetail = detail{
	table:   "mail",
	columns: "message_id",
	fill: func(r *row, f *fact) {
		if m := f.Mail; m != nil {
			r.int(f.id).text(m.MessageID)
		}
	},
}
