/* The demo: a bitonic sort in plain OpenCL, which knows nothing of xtop. */
#include <stdio.h>

#include "opencl.h"

enum { KEYS = 1 << 18 };

static const char source[] =
	"kernel void scramble(global uint *keys) {\n"
	"	uint mixed = keys[get_global_id(0)] * 2654435761u;\n"
	"	keys[get_global_id(0)] = mixed ^ mixed >> 15;\n"
	"}\n"
	"kernel void bitonic_step(global uint *keys, uint run, uint distance) {\n"
	"	uint pair = get_global_id(0);\n"
	"	uint low = 2 * pair - (pair & (distance - 1)), high = low + distance;\n"
	"	uint least = min(keys[low], keys[high]), most = max(keys[low], keys[high]);\n"
	"	keys[low] = low & run ? most : least;\n"
	"	keys[high] = low & run ? least : most;\n"
	"}\n";

static void launch(const struct opencl *cl, cl_kernel kernel, size_t items)
{
	MUST(clEnqueueNDRangeKernel(cl->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
}

int main(void)
{
	static cl_uint keys[KEYS];
	for (cl_uint at = 0; at < KEYS; at++)
		keys[at] = at;
	struct opencl cl = open_opencl(0, source);
	cl_mem buffer = new_buffer(&cl, sizeof keys);
	cl_kernel step = new_kernel(&cl, "bitonic_step", buffer);

	MUST(clEnqueueWriteBuffer(cl.queue, buffer, CL_FALSE, 0, sizeof keys, keys, 0, NULL, NULL));
	launch(&cl, new_kernel(&cl, "scramble", buffer), KEYS);
	for (cl_uint run = 2; run <= KEYS; run *= 2) {
		for (cl_uint distance = run / 2; distance; distance /= 2) {
			MUST(clSetKernelArg(step, 1, sizeof run, &run));
			MUST(clSetKernelArg(step, 2, sizeof distance, &distance));
			launch(&cl, step, KEYS / 2);
		}
		MUST(clFinish(cl.queue));
	}
	MUST(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof keys, keys, 0, NULL, NULL));

	for (size_t at = 1; at < KEYS; at++)
		if (keys[at - 1] >= keys[at])
			errx(1, "key %zu is out of order", at);
	printf("sorted %d keys\n", KEYS);
	return 0;
}
