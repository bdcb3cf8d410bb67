/* xtop-kernels: totals and exact quantiles for each kernel, or each host range. */
#include "analysis/kernels/kernels.h"

static GPtrArray *fields, *arguments;
static bool spans;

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
			{"spans", .help = "add `host_range` instead: host ranges, with self time",
			 .flag = &spans},
			XT_RESULTS_ONLY_OPTION,
			{0}},
	.writes_stream = true,
};

int main(int argc, char **argv)
{
	xt_cli_init(&cli, argc, argv);
	struct xt_pipe *pipe = xt_pipe_filter();
	struct xt_grouping grouping;
	if (xt_grouping_parse(&grouping, spans ? &xt_span_table : &xt_task_table, fields, arguments,
			      &pipe->err))
		xt_analyze_each_profile(pipe, spans ? &xt_range_totals : &xt_kernel_totals,
					&grouping);
	return xt_pipe_finish(pipe);
}
