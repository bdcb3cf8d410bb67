/* xtop-kernels: totals and exact quantiles for each kernel, or each host range. */
#include "analysis/kernels/kernels.h"

static GPtrArray *fields, *arguments;
static const char *columns;
static bool spans, needs;

static const struct xt_cli cli = {
	.usage = "xtop-kernels [OPTION...]",
	.summary = "Add the table `kernel`: the count, total and spread of each kernel's time.",
	.options =
		(const struct xt_option[]){
			{"by", 0, "FIELD,...",
			 "group by these: columns, args.NAME, operator, annotation, step",
			 .list = &fields},
			{"arg", 0, "NAME,...", "add the mean of each numeric argument",
			 .list = &arguments},
			{"columns", 0, "FIELD,...", "as --arg, for each args.NAME among these",
			 .text = &columns},
			{"spans", .help = "add `host_range` instead: host ranges, with self time",
			 .flag = &spans},
			{"needs",
			 .help = "only print the options of xtop-read that supply its input",
			 .flag = &needs},
			XT_RESULTS_ONLY_OPTION,
			{0}},
	.writes_stream = true,
};

static void add_arguments_among_columns(void)
{
	g_auto(GStrv) names = g_strsplit(columns ? columns : "", ",", -1);
	for (char **name = names; *name; name++)
		if (g_str_has_prefix(*name, "args."))
			g_ptr_array_add(arguments,
					(char *)g_intern_string(g_strdelimit(*name, "=", '\0')));
}

static void print_needs(const struct xt_grouping *grouping)
{
	const char *table = grouping->table->name;
	bool needs_launches = grouping->origins & ~(1U << XT_FROM_COLUMN);
	const char *range =
		"span.name,span.role,span.category,span.duration,span.device,span.pid,span.tid";
	printf("--only %s", spans ? range
				  : "task.kernel,task.active,task.call,task.pid,task.tid,task."
				    "bytes,task.region,task.team_thread,digest,digest_kernel");
	for (size_t at = 0; at < grouping->field_count; at++) {
		const struct xt_grouping_field *field = &grouping->fields[at];
		if (field->origin == XT_FROM_COLUMN)
			printf(",%s.%s", table,
			       g_str_has_prefix(field->name, "args.") ? "args" : field->name);
	}
	if (grouping->reading_count)
		printf(",%s.args", table);
	if (needs_launches)
		printf(",task.device,%s,span.step,span.model --keep-launches", range);
	putchar('\n');
}

int main(int argc, char **argv)
{
	xt_cli_init(&cli, argc, argv);
	add_arguments_among_columns();
	struct xt_error err = {0};
	struct xt_grouping grouping;
	if (!xt_grouping_parse(&grouping, spans ? &xt_span_table : &xt_task_table, fields,
			       arguments, &err))
		xt_die_usage("%s", err.message);
	if (needs) {
		print_needs(&grouping);
		return xt_cli_finish(&err);
	}
	struct xt_pipe *pipe = xt_pipe_filter();
	xt_analyze_each_profile(pipe, spans ? &xt_range_totals : &xt_kernel_totals, &grouping);
	return xt_pipe_finish(pipe);
}
