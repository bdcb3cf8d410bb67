/* replay-TARGET FILE...: give each file to a fuzz target once, with any compiler. */
#include <glib.h>

#include "libfuzzer.h"

int main(int argc, char **argv)
{
	for (int at = 1; at < argc; at++) {
		g_autofree char *bytes = NULL;
		size_t size;
		if (!g_file_get_contents(argv[at], &bytes, &size, NULL))
			g_error("cannot read '%s'", argv[at]);
		LLVMFuzzerTestOneInput((const uint8_t *)bytes, size);
	}
	return 0;
}
