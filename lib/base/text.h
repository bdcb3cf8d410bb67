/* Users' text on a terminal. */
#pragma once
#include <glib.h>

/* Appends text as valid UTF-8, with control characters spelled out (`\x1b`), so that a name
 * can neither move the cursor nor start a line. */
void xt_append_printable(GString *out, const char *text);

/* The same in a new string, cut to `cells` columns with `...` if longer. Free with g_free. */
char *xt_printable(const char *text, size_t cells);

/* Appends one word as a user would type it to bash: quoted if need be, and printable. */
void xt_append_shell_word(GString *out, const char *word);

/* The terminal columns that printable text takes. */
size_t xt_text_cells(const char *printable);

/* The width of the terminal on standard output; 0 if it is something else. */
size_t xt_terminal_cells(void);
