/* gen-tasks COUNT SEED: tasks as CSV, in dispatch order, on a device of 24 x 4 x 8 x 4 threads.
 * The first eighth of the threads get a little more work, and one task in 1,000 is slow. */
#include <glib.h>
#include <inttypes.h>
#include <stdio.h>

enum {
	SUBS = 24,
	CLUSTERS = 4,
	MUS = 8,
	LANES = 4,
	THREADS = SUBS * CLUSTERS * MUS * LANES,
	KERNELS = 40
};

static GRand *dice;

static int between(int least, int bound)
{
	return g_rand_int_range(dice, least, bound);
}

int main(int argc, char **argv)
{
	static int64_t busy_until[THREADS];
	if (argc != 3) {
		fputs("usage: gen-tasks COUNT SEED\n", stderr);
		return 2;
	}
	dice = g_rand_new_with_seed((guint32)g_ascii_strtoull(argv[2], NULL, 10));
	puts("id,kernel,device,sub,cluster,mu,thread,dispatch_ns,launch_ns,terminate_ns,complete_"
	     "ns");
	int64_t dispatch = 1000, count = g_ascii_strtoll(argv[1], NULL, 10);
	for (int64_t id = 0; id < count; id++) {
		int thread = between(0, between(0, 50) == 0 ? THREADS / 8 : THREADS),
		    kernel = between(0, KERNELS);
		dispatch += between(0, 60);
		int64_t ready = dispatch + between(500, 4500),
			launch = MAX(ready, busy_until[thread]);
		int64_t terminate = launch + between(2000, 2000 * (kernel + 2));
		if (between(0, 1000) == 0)
			terminate += between(0, 900000);
		busy_until[thread] = terminate;
		printf("%" PRId64 ",kernel_%d,0,%d,%d,%d,%d,%" PRId64 ",%" PRId64 ",%" PRId64
		       ",%" PRId64 "\n",
		       id, kernel, thread / (CLUSTERS * MUS * LANES),
		       thread / (MUS * LANES) % CLUSTERS, thread / LANES % MUS, thread % LANES,
		       dispatch, launch, terminate, terminate + between(200, 3200));
	}
	return 0;
}
