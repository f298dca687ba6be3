package quotes

import (
	"slices"
	"strings"
)

// The names of headers as mail programs copy them into a reply, in lower case.
var (
	fromHeaders  = []string{"from", "von", "de", "da", "van", "från", "fra", "od", "от", "发件人", "寄件者", "差出人", "보낸 사람", "sent by"}
	otherHeaders = []string{
		"to", "cc", "bcc", "sent", "date", "subject", "reply-to", "importance", "message-id", "newsgroups",
		"an", "gesendet", "datum", "betreff", "kopie", "à", "a", "pour", "envoyé", "objet", "sujet",
		"para", "enviado", "enviado el", "enviada em", "fecha", "asunto", "assunto", "data", "inviato", "oggetto",
		"aan", "verzonden", "onderwerp", "till", "til", "skickat", "sendt", "ämne", "emne", "do", "wysłano", "temat",
		"кому", "отправлено", "дата", "тема", "копия", "收件人", "发送时间", "主题", "抄送", "宛先", "件名", "送信日時",
	}
)

// banners stand between hyphens above an earlier mail, in lower case.
var banners = []string{
	"original message", "forwarded message", "forwarded by", "reply message", "original mail", "original-nachricht",
	"ursprüngliche nachricht", "weitergeleitete nachricht", "message d'origine", "message original",
	"message transféré", "mensaje original", "mensagem original", "messaggio originale", "oorspronkelijk bericht",
	"ursprungligt meddelande", "oprindelig meddelelse", "исходное сообщение", "原始邮件", "邮件原件",
}

// markHeaderBlocks marks a copied "From: ... Subject: ..." block. Text below it that has no
// quote prefix stays, because nothing tells it from answers written between its lines.
func (ls lines) markHeaderBlocks() {
	for i := 0; i < len(ls); i++ {
		if ls[i].label != prose {
			continue
		}
		end := ls.headerBlock(i)
		if isBanner(ls[i].text) {
			end = ls.headerBlock(ls.nextText(i + 1))
		}
		if end == i {
			continue
		}
		start := i
		if above := i - 1; ls.is(above, prose) && (isRule(ls[above].text) || isPatchStart(ls[above].text)) {
			start = above
		} else if ls.is(above, blank) && ls.is(above-1, prose) && isRule(ls[above-1].text) {
			start = above - 1
		}
		ls[start:end].mark(frame)
		i = end - 1
	}
}

func isBanner(text string) bool {
	return text == "Begin forwarded message:" ||
		strings.HasPrefix(strings.TrimPrefix(text, "*"), "--") && containsAny(strings.ToLower(text), banners)
}

func isPatchStart(text string) bool { return strings.HasSuffix(text, " Mon Sep 17 00:00:00 2001") }

// headerBlock returns the end of the headers that start on a line, or that line if none do.
func (ls lines) headerBlock(start int) (end int) {
	const longest = 20 // lines
	var from bool
	count := 0
	end = start
	for i := start; ls.is(i, prose) && i-start < longest; i++ {
		name := headerName(ls[i].text)
		if name == "" {
			if count == 0 || i-end >= 2 {
				break
			}
			continue // perhaps a wrapped value
		}
		from = from || slices.Contains(fromHeaders, name)
		count, end = count+1, i+1
	}
	if !from || count < 3 {
		return start
	}
	return end
}

func headerName(text string) string {
	const longest = 24 // bytes
	head := text[:min(len(text), longest)]
	colon := strings.IndexByte(head, ':')
	if colon < 0 {
		colon = strings.Index(head, "：")
	}
	if colon <= 0 {
		return ""
	}
	name := strings.ToLower(strings.Trim(head[:colon], "* \u00a0"))
	if slices.Contains(fromHeaders, name) || slices.Contains(otherHeaders, name) {
		return name
	}
	return ""
}
