#include <inttypes.h>

#include "base/text.h"
#include "folded/folded.h"

struct folding {
	FILE *file;
	bool counts_time;
	GString *line;
	GArray *lengths; /* of the line, at each depth */
};

static void fold(const struct xt_tree_node *node, void *context)
{
	struct folding *folding = context;
	GString *line = folding->line;
	g_string_truncate(line, g_array_index(folding->lengths, size_t, node->depth));
	if (node->depth)
		g_string_append_c(line, ';');
	size_t name_at = line->len;
	xt_append_printable(line, node->spot->label);
	g_strdelimit(line->str + name_at, ";", ':'); /* The format has no way to quote one. */
	g_array_set_size(folding->lengths, (guint)node->depth + 1);
	g_array_append_val(folding->lengths, line->len);
	if (node->ending.samples)
		fprintf(folding->file, "%s %" PRId64 "\n", line->str,
			folding->counts_time ? node->ending.weight : node->ending.samples);
}

void xt_folded_write(struct xt_tree *tree, FILE *file)
{
	g_autoptr(GString) line = g_string_new(NULL);
	g_autoptr(GArray) lengths = g_array_new(FALSE, TRUE, sizeof(size_t));
	struct folding folding = {
		file, tree->event && tree->event->off_cpu && xt_known(tree->both.weight), line,
		g_array_set_size(lengths, 1)};
	xt_tree_walk(tree, &(struct xt_tree_walk){fold, &folding, .by_name = true});
}
