#include "base/text.h"

#include <stdbool.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool reorders_text(gunichar c)
{
	return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

/* The bytes at the start that are printable ASCII: usually all, and each takes one cell. */
static size_t plain_length(const char *text)
{
	size_t length = 0;
	while (g_ascii_isprint(text[length]))
		length++;
	return length;
}

void xt_append_printable(GString *out, const char *text)
{
	size_t plain = plain_length(text);
	g_string_append_len(out, text, (gssize)plain);
	if (!*(text += plain))
		return;
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		gunichar c = g_utf8_get_char(at);
		if (g_unichar_iscntrl(c))
			g_string_append_printf(out, "\\x%02x", c);
		else if (reorders_text(c))
			g_string_append_printf(out, "\\u%04x", c);
		else
			g_string_append_unichar(out, c);
	}
}

void xt_append_shell_word(GString *out, const char *word)
{
	static const char plain[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_,./:=@%+-";
	g_autoptr(GString) shown = g_string_new(NULL);
	xt_append_printable(shown, word);
	if (*word && !word[strspn(word, plain)]) {
		g_string_append(out, word);
	} else if (strcmp(shown->str, word) == 0) {
		g_autofree char *quoted = g_shell_quote(word);
		g_string_append(out, quoted);
	} else {
		g_autofree char *escaped = g_strescape(word, NULL);
		g_string_replace(g_string_assign(shown, escaped), "'", "\\'", 0);
		g_string_append_printf(out, "$'%s'", shown->str);
	}
}

static size_t cells_of(const char *at)
{
	gunichar c = g_utf8_get_char(at);
	if (g_unichar_iszerowidth(c))
		return 0;
	return g_unichar_iswide(c) ? 2 : 1;
}

size_t xt_text_cells(const char *printable)
{
	size_t cells = plain_length(printable);
	for (const char *at = printable + cells; *at; at = g_utf8_next_char(at))
		cells += cells_of(at);
	return cells;
}

char *xt_printable(const char *text, size_t cells)
{
	GString *out = g_string_new(NULL);
	xt_append_printable(out, text);
	if (xt_text_cells(out->str) > cells) {
		const char *at = out->str;
		for (size_t used = strlen("..."); (used += cells_of(at)) <= cells;)
			at = g_utf8_next_char(at);
		g_string_truncate(out, (size_t)(at - out->str));
		g_string_append(out, "...");
	}
	return g_string_free(out, FALSE);
}

size_t xt_terminal_cells(void)
{
	struct winsize size;
	return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}
