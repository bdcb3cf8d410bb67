/* xtop-read: any known format to a stream. */
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cli.h"
#include "base/progress.h"
#include "input/read.h"
#include "stream/builder.h"
#include "stream/writer.h"

static struct xt_request request;
static GPtrArray *only, *filters;
static const char *from, *to, *step, *task;
static bool rows, quiet;

static const struct xt_cli cli = {
	.usage = "xtop-read [OPTION...] [INPUT...]",
	.summary = "Read profiles in any known format, and write them as a stream.",
	.options =
		(const struct xt_option[]){
			{"only", 0, "TABLE[.COLUMN],...", "skip the other tables and columns",
			 .list = &only},
			{"filter", 0, "EXPR", "keep the rows that match, as in 'active>2ms'",
			 .list = &filters},
			{"from", 0, "TIME", "cut from this time after the profile's start",
			 .text = &from},
			{"to", 0, "TIME", "cut up to this time", .text = &to},
			{"step", 0, "N", "cut out one step", .text = &step},
			{"keep-launches", .help = "in a cut, keep the spans around each dispatch",
			 .flag = &request.keeps_launches},
			{"keep-host", .help = "filters spare samples, and spans on the host",
			 .flag = &request.selection.spares_host},
			{"no-digest", .help = "refuse a digest, which holds no events",
			 .flag = &request.refuses_digest},
			{"find-start", .help = "add the time of the first event, as meta start_ns",
			 .flag = &request.selection.needs_times},
			{"task", 0, "ID", "an index may skip what does not explain this task",
			 .text = &task},
			{"rows", .help = "write one row a message, for scripts", .flag = &rows},
			{"quiet", 'q', .help = "do not say which files were picked",
			 .flag = &quiet},
			XT_BINARY_PATH_OPTIONS(request.symbol_paths),
			{"kallsyms", 0, "FILE", "that machine's kernel symbols",
			 .text = &request.symbol_paths.kallsyms},
			{0}},
	.most_operands = XT_ANY_NUMBER,
	.writes_stream = true,
};

static void parse_request(struct xt_error *err)
{
	request.from_ns = xt_cli_duration("--from", from, XT_NULL);
	request.to_ns = xt_cli_duration("--to", to, XT_NULL);
	request.step = xt_cli_count("--step", step, XT_NULL);
	request.task_id = xt_cli_count("a task's id", task, XT_NULL);
	if (to && request.to_ns <= xt_or(request.from_ns, 0))
		xt_die_usage("the window is empty: --to %s is not after --from %s", to,
			     from ? from : "0");
	for (guint at = 0; at < only->len; at++)
		xt_selection_add(&request.selection, only->pdata[at], err);
	if (filters->len)
		request.selection.filter =
			xt_filter_parse((char **)filters->pdata, filters->len, err);
	if (request.selection.filter)
		xt_filter_fields_exist(request.selection.filter, err);
}

/* With nothing named: what is piped in, or else the recordings in ./xtop. */
static char *default_input(void)
{
	struct stat status;
	bool piped = fstat(STDIN_FILENO, &status) == 0 && !S_ISCHR(status.st_mode);
	if (!piped && !g_file_test("xtop", G_FILE_TEST_IS_DIR))
		xt_die_usage("no input: name a profile, or a directory that holds one");
	return piped ? "-" : "xtop";
}

struct delivery {
	struct xt_sink sink;
	struct xt_writer *writer;
	bool holds_end;
};

/* Each batch goes out at once, since the input may be live; an `end` waits for success. */
static void deliver(struct xt_sink *sink, struct xt_batch *batch)
{
	struct delivery *delivery = (struct delivery *)sink;
	if (delivery->holds_end)
		xt_put_mark(xt_writer_sink(delivery->writer), &xt_end_table);
	delivery->holds_end = batch->table == &xt_end_table;
	if (delivery->holds_end)
		xt_progress_clear();
	else
		xt_put(xt_writer_sink(delivery->writer), batch);
	if (batch->table != &xt_header_table)
		xt_writer_flush(delivery->writer);
}

int main(int argc, char **argv)
{
	char **operands = xt_cli_init(&cli, argc, argv);
	xt_refuse_terminal();
	struct xt_error err = {0};
	parse_request(&err);
	struct delivery delivery = {
		{deliver}, xt_writer_open(STDOUT_FILENO, "standard output", &err), false};
	if (rows)
		xt_writer_split_rows(delivery.writer);

	struct xt_inputs inputs = {0};
	if (!xt_failed(&err) &&
	    xt_inputs_resolve(&inputs, operands[0] ? operands : (char *[]){default_input(), NULL},
			      &err)) {
		for (guint at = 0; !quiet && at < inputs.remarks->len; at++)
			xt_tell("%s", (char *)inputs.remarks->pdata[at]);
		xt_progress_enable();
		xt_read_profiles(&inputs, &request, &delivery.sink, &err);
		xt_put_mark(xt_writer_sink(delivery.writer), &xt_end_table);
		xt_writer_flush(delivery.writer);
	}
	xt_inputs_clear(&inputs);

	int status = xt_cli_finish(&err);
	if (status != XT_SUCCESS) {
		signal(SIGPIPE, SIG_IGN);
		xt_put_mark(xt_writer_sink(delivery.writer), &xt_abort_table);
	}
	xt_writer_close(delivery.writer);
	return status;
}
