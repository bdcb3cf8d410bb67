/* Fuzzes the reader of the format named in XTOP_FUZZ_FORMAT. */
#include "libfuzzer.h"
#include "reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct reading reading = {&(struct xt_sink){check_rows}, getenv("XTOP_FUZZ_FORMAT")};
	read_bytes(&reading, data, size);
	/* Readers take short cuts past what nobody asked for. */
	reading.only = "task.kernel,task.active,sample.count";
	bool accepted = reading.recognized && !xt_failed(&reading.err);
	if (accepted)
		read_bytes(&reading, data, size);

	/* A target that refuses even its samples would find nothing, and seem sound. */
	static size_t runs, successes;
	successes += accepted;
	g_assert(++runs < 2000 || successes);
	return 0;
}
