/* A test workload is a table of scenes, run as `PROGRAM SCENE [NUMBER]`. */
#pragma once
#include <err.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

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
