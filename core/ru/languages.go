package ru

import (
	"cmp"
	"strings"
)

const defaultLanguage = "en"

// languageCodes maps each name of a language, other than its code, to that code.
var languageCodes = map[string]string{
	"brazilian": "pt-BR", "bulgarian": "bg", "czech": "cs", "danish": "da", "dutch": "nl",
	"english": "en", "finnish": "fi", "french": "fr", "german": "de", "greek": "el",
	"hungarian": "hu", "indonesian": "id", "italian": "it", "japanese": "ja", "koreana": "ko",
	"latam": "es-419", "norwegian": "nb", "polish": "pl", "portuguese": "pt-PT", "romanian": "ro",
	"russian": "ru", "schinese": "zh-CN", "spanish": "es", "swedish": "sv", "tchinese": "zh-TW",
	"thai": "th", "turkish": "tr", "ukrainian": "uk", "vietnamese": "vi",

	"chinese": "zh-CN", "korean": "ko", "nn": "nb", "no": "nb", "pt": "pt-PT", "zh": "zh-CN",
}

// languageCode returns the usual spelling of the code of the language that s names, or "".
func languageCode(s string) string {
	s = strings.ReplaceAll(lower(strings.TrimSpace(s)), "_", "-")
	for name, code := range languageCodes {
		if s == name || s == lower(code) {
			return code
		}
	}
	return ""
}

// languages maps a player's id to a code.
type languages map[uint64]string

// set forgets the player's language for an empty choice, and refuses an unknown one.
func (l languages) set(steamID uint64, choice string) bool {
	code := languageCode(choice)
	switch {
	case steamID == 0, choice != "" && code == "":
		return false
	case choice == "":
		delete(l, steamID)
	default:
		l[steamID] = code
	}
	return true
}

func (h *Host) languageOf(steamID uint64) string {
	return cmp.Or(h.chosenLanguages[steamID], h.assignedLanguages[steamID], h.settings.Load().language)
}

func (h api) PlayerLanguage(_ *Plugin, slot int32) string {
	player, _ := h.humanInSlot(int(slot))
	return h.languageOf(player.SteamID)
}

func (h api) PlayerLanguageRefusal() string { return h.settings.Load().language }

func (h api) SetPlayerLanguage(self *Plugin, steamID uint64, code string) bool {
	adds := code != "" && h.assignedLanguages[steamID] == ""
	if adds && !self.within(len(h.assignedLanguages)+1, maxPlayersKept, "players with a language") {
		return false
	}
	return h.assignedLanguages.set(steamID, code)
}

// chooseLanguage is `.lang [CODE|auto]`.
func (h *Host) chooseLanguage(from sender, l line) {
	switch choice := l.word(1); {
	case choice == "auto":
		h.chosenLanguages.set(from.steamID, "")
	case choice != "" && !h.chosenLanguages.set(from.steamID, choice):
		h.reply(from, "Unknown language. Give a code such as en or pt-BR, or auto.")
		return
	}
	h.reply(from, "Your language is "+h.languageOf(from.steamID)+".")
}
