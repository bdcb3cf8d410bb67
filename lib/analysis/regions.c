/* Sorting brings together the pieces of each share, and the shares of each instance. */
#include "analysis/regions.h"

#include "analysis/totals/name_totals.h"
#include "analysis/totals/wide.h"
#include "base/sort.h"
#include "stream/task.h"

/* Means are summed in fixed point, so that the order of the terms cannot matter. */
#define ONE_NS ((xt_wide)1 << 24)

/* A record's key is the instance's number, and the kernel's name follows this. */
struct piece {
	int64_t profile, team_thread, active_ns;
};

struct totals {
	xt_wide longest_ns, mean;
	int64_t instances, threads;
};

struct xt_regions {
	struct xt_sorter *pieces; /* NULL once they are summed */
	struct xt_name_totals *kernels;
	struct xt_region current;
};

static struct piece piece_in(const struct xt_record *record)
{
	struct piece piece;
	memcpy(&piece, record->bytes, sizeof piece);
	return piece;
}

static const char *kernel_in(const struct xt_record *record)
{
	return (const char *)record->bytes + sizeof(struct piece);
}

static int compare_pieces(const struct xt_record *a, const struct xt_record *b,
			  G_GNUC_UNUSED void *context)
{
	struct piece first = piece_in(a), second = piece_in(b);
	if (first.profile != second.profile)
		return first.profile < second.profile ? -1 : 1;
	int order = strcmp(kernel_in(a), kernel_in(b));
	return order ? order
		     : (first.team_thread > second.team_thread) -
			       (first.team_thread < second.team_thread);
}

static void merge_totals(void *into, const void *from)
{
	struct totals *total = into;
	const struct totals *part = from;
	total->longest_ns += part->longest_ns;
	total->mean += part->mean;
	total->instances += part->instances;
	total->threads = MAX(total->threads, part->threads);
}

struct xt_regions *xt_regions_open(size_t budget, struct xt_error *err)
{
	struct xt_regions *regions = g_new0(struct xt_regions, 1);
	regions->pieces = xt_sorter_open(budget / 2, err);
	xt_sorter_break_ties(regions->pieces, compare_pieces, NULL);
	regions->kernels =
		xt_name_totals_open(sizeof(struct totals), merge_totals, budget / 2, err);
	return regions;
}

void xt_regions_add(struct xt_regions *regions, const struct xt_batch *tasks)
{
	if (!tasks->columns[XT_TASK_REGION].ints)
		return;
	g_autoptr(GString) record = g_string_new(NULL);
	for (size_t row = 0; row < tasks->rows; row++) {
		int64_t instance = xt_int(tasks, XT_TASK_REGION, row);
		struct piece piece = {tasks->profile, xt_int(tasks, XT_TASK_TEAM_THREAD, row),
				      xt_task_active_ns(xt_task_times(tasks, row))};
		if (!xt_known(instance) || !xt_known(piece.team_thread) ||
		    !xt_known(piece.active_ns))
			continue;
		const char *kernel = xt_text(tasks, XT_TASK_KERNEL, row);
		g_string_append_len(g_string_truncate(record, 0), (char *)&piece, sizeof piece);
		g_string_append(record, kernel ? kernel : "");
		xt_sorter_add(regions->pieces, instance, record->str, record->len + 1);
	}
}

/* Returns the first record of the next instance. */
static const struct xt_record *sum_instance(struct xt_regions *regions,
					    const struct xt_record *record)
{
	int64_t instance = record->key, profile = piece_in(record).profile, team_thread = XT_NULL;
	g_autofree char *kernel = g_strdup(kernel_in(record));
	struct totals totals = {.instances = 1};
	xt_wide share_ns = 0, all_ns = 0;
	do {
		struct piece piece = piece_in(record);
		if (piece.team_thread != team_thread) {
			team_thread = piece.team_thread;
			totals.threads++;
			share_ns = 0;
		}
		share_ns += piece.active_ns;
		all_ns += piece.active_ns;
		totals.longest_ns = MAX(totals.longest_ns, share_ns);
		record = xt_sorter_next(regions->pieces);
	} while (record && record->key == instance && piece_in(record).profile == profile &&
		 strcmp(kernel_in(record), kernel) == 0);
	totals.mean = all_ns * ONE_NS / MAX(totals.threads, 1);
	merge_totals(xt_name_totals_at(regions->kernels, kernel), &totals);
	return record;
}

const struct xt_region *xt_regions_next(struct xt_regions *regions)
{
	if (regions->pieces) {
		for (const struct xt_record *record = xt_sorter_next(regions->pieces); record;)
			record = sum_instance(regions, record);
		g_clear_pointer(&regions->pieces, xt_sorter_close);
	}
	struct totals totals;
	const char *kernel = xt_name_totals_next(regions->kernels, &totals);
	if (!kernel)
		return NULL;
	xt_wide longest = totals.longest_ns * ONE_NS;
	regions->current = (struct xt_region){
		.kernel = kernel,
		.instances = totals.instances,
		.threads = totals.threads,
		.longest_ns = xt_narrow(totals.longest_ns),
		.gain_ns = xt_narrow((longest - totals.mean + ONE_NS / 2) / ONE_NS),
		.imbalance = xt_ratio(longest, totals.mean)};
	return &regions->current;
}

void xt_regions_close(struct xt_regions *regions)
{
	if (!regions)
		return;
	xt_sorter_close(regions->pieces);
	xt_name_totals_close(regions->kernels);
	g_free(regions);
}
