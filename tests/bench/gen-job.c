/* gen-job: one rank's trace of a simulated training job, as the PyTorch profiler writes one.
 * A step loads a batch, and then each layer runs gemm and softmax, and waits in an all-reduce
 * for every rank. The ranks of a job must be given the same options, but for --rank. */
#include <inttypes.h>
#include <stdio.h>

#include "base/cli.h"

enum { PID = 4242, COMPUTE_STREAM = 7, NCCL_STREAM = 20, CALL_NS = 4000, QUEUE_NS = 10000 };
enum { LOAD_NS = 500000, GEMM_NS = 2000000, SOFTMAX_NS = 300000, REDUCE_NS = 400000 };

static struct {
	const char *rank, *ranks, *steps, *layers, *seed, *noise, *slower, *late, *stall;
} given;
static int64_t rank, ranks, layers, seed, noise, slower, late, stall, correlation;

static const struct xt_cli cli = {
	.usage = "gen-job [OPTION...]",
	.summary = "Write one rank's trace of a simulated training job.",
	.options = (const struct xt_option[]){
		{"rank", 0, "N", "whose trace (0)", .text = &given.rank},
		{"ranks", 0, "N", "the size of the job (1)", .text = &given.ranks},
		{"steps", 0, "N", "how many steps (8)", .text = &given.steps},
		{"layers", 0, "N", "layers in a step (4)", .text = &given.layers},
		{"seed", 0, "N", "another seed is a repeat of the run", .text = &given.seed},
		{"noise", 0, "PERCENT", "kernels vary by up to this (1)", .text = &given.noise},
		{"slower", 0, "PERCENT", "make gemm slower on all ranks", .text = &given.slower},
		{"late", 0, "RANK", "make its gemm a quarter slower", .text = &given.late},
		{"stall", 0, "STEP", "its batch takes 20 ms more to load", .text = &given.stall},
		{0}}};

/* A fixed scramble, so that each rank knows the others' times. */
static int64_t vary(int64_t ns, int64_t whose, int64_t layer)
{
	uint64_t bits = (uint64_t)(((seed * 65537 + whose) << 24) + layer) + (uint64_t)ns;
	for (int round = 0; round < 3; round++)
		bits = (bits ^ bits >> 31) * UINT64_C(0x9e3779b97f4a7c15);
	return ns + ns * noise * ((int64_t)((bits >> 32) % 2001) - 1000) / 100000;
}

static int64_t gemm_ns(int64_t whose, int64_t layer)
{
	return vary(GEMM_NS, whose, layer) * (100 + slower + (whose == late ? 25 : 0)) / 100;
}

static void put_range(const char *category, const char *name, int stream, int64_t begin,
		      int64_t length)
{
	printf("{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,"
	       "\"ts\":%" PRId64 ".%03d,\"dur\":%" PRId64
	       ".%03d,\"args\":{\"correlation\":%" PRId64,
	       category, name, stream ? 0 : PID, stream ? stream : PID, begin / 1000,
	       (int)(begin % 1000), length / 1000, (int)(length % 1000), correlation);
	if (stream)
		printf(",\"device\":0,\"stream\":%d", stream);
	puts("}},");
}

/* Returns its end. */
static int64_t put_kernel(const char *caller, const char *name, int stream, int64_t launch,
			  int64_t length)
{
	int64_t dispatch = launch - QUEUE_NS;
	correlation++;
	put_range(stream == NCCL_STREAM ? "user_annotation" : "cpu_op", caller, 0, dispatch,
		  CALL_NS + 1000);
	put_range("cuda_runtime", "cudaLaunchKernel", 0, dispatch, CALL_NS);
	put_range("kernel", name, stream, launch, length);
	return launch + length;
}

static int64_t put_layer(int64_t layer, int64_t begin)
{
	int64_t last_arrival = 0;
	for (int64_t whose = 0; whose < ranks; whose++)
		last_arrival = MAX(last_arrival,
				   begin + gemm_ns(whose, layer) + vary(SOFTMAX_NS, whose, layer));
	int64_t now = put_kernel("aten::mm", "gemm", COMPUTE_STREAM, begin, gemm_ns(rank, layer));
	now = put_kernel("aten::softmax", "softmax", COMPUTE_STREAM, now,
			 vary(SOFTMAX_NS, rank, layer));
	return put_kernel("nccl:all_reduce", "ncclDevKernel_AllReduce", NCCL_STREAM, now,
			  last_arrival + REDUCE_NS - now);
}

static int64_t put_step(int64_t step, int64_t begin)
{
	int64_t load = LOAD_NS + (step == stall ? 20000000 : 0), now = begin + load + QUEUE_NS;
	put_range("user_annotation", "DataLoader", 0, begin, load);
	for (int64_t layer = 0; layer < layers; layer++)
		now = put_layer(step * layers + layer, now);
	g_autofree char *name = g_strdup_printf("ProfilerStep#%" PRId64, step);
	put_range("user_annotation", name, 0, begin, now - begin);
	return now;
}

int main(int argc, char **argv)
{
	xt_cli_init(&cli, argc, argv);
	rank = xt_cli_count("--rank", given.rank, 0);
	ranks = xt_cli_count("--ranks", given.ranks, 1);
	layers = xt_cli_count("--layers", given.layers, 4);
	seed = xt_cli_count("--seed", given.seed, 0);
	noise = xt_cli_count("--noise", given.noise, 1);
	slower = xt_cli_count("--slower", given.slower, 0);
	late = xt_cli_count("--late", given.late, -1);
	stall = xt_cli_count("--stall", given.stall, -1);
	printf("{\"schemaVersion\":1,\"distributedInfo\":{\"rank\":%" PRId64
	       ",\"world_size\":%" PRId64 "},\"traceEvents\":[\n",
	       rank, ranks);
	int64_t now = (rank + 1) * 1000000007; /* No two clocks agree. */
	for (int64_t step = 0, steps = xt_cli_count("--steps", given.steps, 8); step < steps;
	     step++)
		now = put_step(step, now);
	puts("{}]}");
	return fflush(stdout) != 0;
}
