/* A test workload is a table of scenes, run as `PROGRAM SCENE [NUMBER]`. */
#pragma once
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct scene {
	const char *name;
	void (*play)(long number);
};

static inline int play_scene(const struct scene *scenes, int argc, char **argv)
{
	for (; argc > 1 && scenes->name; scenes++)
		if (strcmp(scenes->name, argv[1]) == 0) {
			scenes->play(argc > 2 ? strtol(argv[2], NULL, 10) : 0);
			return 0;
		}
	errx(2, "usage: %s SCENE [NUMBER]", argv[0]);
}

static inline int64_t clock_ns(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Prints the CPU nanoseconds for each part of each of `count` things, in the best of several
 * rounds. The recorder catches up between them, so that nothing is dropped. */
static inline void print_cost(void (*play)(long count), long count, int parts)
{
	int64_t best_ns = INT64_MAX;
	for (int round = 0; round < 15; round++, usleep(100000)) {
		int64_t begin_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
		play(count);
		int64_t ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - begin_ns;
		best_ns = ns < best_ns ? ns : best_ns;
	}
	printf("%.2f\n", (double)best_ns / (double)count / parts);
}
