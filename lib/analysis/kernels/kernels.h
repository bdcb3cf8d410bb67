/* Totals and exact quantiles by kernel, by host range, or by any other grouping. The context of
 * each is a struct xt_grouping, of tasks or of spans. */
#pragma once
#include "analysis/kernels/grouping.h"
#include "analysis/results/per_profile.h"

extern const struct xt_profile_analysis xt_kernel_totals; /* makes the table `kernel` */
extern const struct xt_profile_analysis xt_range_totals;  /* makes the table `host_range` */

/* The name under which a digest holds the table `kernel`. */
#define XT_DIGEST_KERNELS "digest_kernel"
