/* Fuzzes what users type: filter expressions, lists of columns, and numbers with units. */
#include "base/units.h"
#include "libfuzzer.h"
#include "reading.h"
#include "stream/selection.h"

static const char profile[] =
	"{\"type\":\"task\",\"id\":1,\"kernel\":\"gemm\",\"sub\":0,\"dispatch_ns\":1,\"launch_ns\":"
	"2,"
	"\"terminate_ns\":9,\"args\":{\"n\":1,\"x\":0.5,\"s\":\"a\",\"b\":true,\"l\":[1]}}\n"
	"{\"type\":\"span\",\"name\":\"step 1\",\"begin_ns\":0,\"end_ns\":9}\n"
	"{\"type\":\"result\",\"slow\":true,\"share_fraction\":0.5,\"total_bytes\":7}\n";

static struct xt_selection selection;

static void select_rows(G_GNUC_UNUSED struct xt_sink *sink, struct xt_batch *batch)
{
	xt_selection_drop_rows(&selection, batch);
	xt_selection_project(&selection, batch);
}

static void try_selection(char *text)
{
	struct xt_error err = {0};
	selection = (struct xt_selection){.filter = xt_filter_parse(&text, 1, &err)};
	bool lists_columns = xt_selection_add(&selection, text, &(struct xt_error){0});
	if (selection.filter || lists_columns)
		read_bytes(&(struct reading){&(struct xt_sink){select_rows}}, profile,
			   strlen(profile));
	if (selection.filter)
		xt_filter_fields_exist(selection.filter, &err);
	xt_filter_free(selection.filter);
	g_clear_pointer(&selection.tables, g_hash_table_unref);
}

static void try_number(const char *text, size_t length)
{
	xt_show_time(xt_parse_duration(text));
	xt_show_bytes((double)xt_parse_size(text));
	xt_show_count(xt_parse_scaled(text, length, 9));

	struct xt_value number = xt_parse_number(text, length);
	if (number.type == XT_REAL) {
		xt_show_real_time(number.real);
		xt_show_percent(number.real);
		xt_show_bytes(number.real);
	}
	g_autoptr(GString) printed = g_string_new(NULL);
	xt_append_value(printed, number);
	if (number.type != XT_REAL || isfinite(number.real))
		g_assert(xt_value_compare(number, xt_parse_number(printed->str, printed->len)) ==
			 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_strndup((const char *)data, size);
	try_number(text, strlen(text));
	try_selection(text);
	return 0;
}
