#include "formats.h"

#include "sqlite/untrusted.h"

#if __has_include("xts/xts.h")
#include "xts/xts.h"
#endif
#if __has_include("xpti/xpti.h")
#include "xpti/xpti.h"
#endif
#if __has_include("nsys/nsys.h")
#include "nsys/nsys.h"
#endif
#if __has_include("rocpd/rocpd.h")
#include "rocpd/rocpd.h"
#endif
#if __has_include("rpd/rpd.h")
#include "rpd/rpd.h"
#endif
#if __has_include("perf/perf.h")
#include "perf/perf.h"
#endif
#if __has_include("syscap/syscap.h")
#include "syscap/syscap.h"
#endif
#if __has_include("jsonl/jsonl.h")
#include "jsonl/jsonl.h"
#endif
#if __has_include("rocprofv3/rocprofv3.h")
#include "rocprofv3/rocprofv3.h"
#endif
#if __has_include("chrome/chrome.h")
#include "chrome/chrome.h"
#endif
#if __has_include("ascend_csv/ascend_csv.h")
#include "ascend_csv/ascend_csv.h"
#endif
#if __has_include("csv/csv.h")
#include "csv/csv.h"
#endif
#if __has_include("perf_script/perf_script.h")
#include "perf_script/perf_script.h"
#endif
#if __has_include("folded/folded.h")
#include "folded/folded.h"
#endif

/* The surer the signature, the earlier. */
static const struct xt_format *const formats[] = {
#if __has_include("xts/xts.h")
	&xt_xts_format,
#endif
#if __has_include("xpti/xpti.h")
	&xt_xpti_format,
#endif
#if __has_include("nsys/nsys.h")
	&xt_nsys_format,
#endif
#if __has_include("rocpd/rocpd.h")
	&xt_rocpd_format,
#endif
#if __has_include("rpd/rpd.h")
	&xt_rpd_format,
#endif
#if __has_include("perf/perf.h")
	&xt_perf_format,
#endif
#if __has_include("syscap/syscap.h")
	&xt_syscap_format,
#endif
#if __has_include("jsonl/jsonl.h")
	&xt_jsonl_format,
#endif
#if __has_include("rocprofv3/rocprofv3.h")
	&xt_rocprofv3_format,
#endif
#if __has_include("chrome/chrome.h")
	&xt_chrome_format,
#endif
#if __has_include("ascend_csv/ascend_csv.h")
	&xt_ascend_csv_format,
#endif
#if __has_include("csv/csv.h")
	&xt_csv_format,
#endif
#if __has_include("perf_script/perf_script.h")
	&xt_perf_script_format,
#endif
#if __has_include("folded/folded.h")
	&xt_folded_format,
#endif
};

static const char *what_else(const struct xt_input *input)
{
	const char *text = input->data;
	if (input->damage)
		return input->damage;
	if (text[strspn(text, " \t\r\n")] == '\0' && strlen(text) == input->size)
		return "it is empty";
	if (g_str_has_prefix(text, "\xff\xfe") || g_str_has_prefix(text, "\xfe\xff"))
		return "it is UTF-16 text; save it as UTF-8, or pass it through 'iconv -f UTF-16'";
	if (g_str_has_prefix(text, "SQLite format 3"))
		return "it is an SQLite file, but not one of xtop, Nsight Systems or rocprof";
	if (g_str_has_prefix(text, "PK\x03\x04"))
		return "it is a zip archive or a workbook; unpack it, or save it as CSV";
	return "it is in no format that xtop knows; xtop-read(1) lists them";
}

const struct xt_format *xt_format_of(struct xt_input *input)
{
	for (size_t at = 0; at < G_N_ELEMENTS(formats) && !xt_failed(input->err); at++) {
		if (formats[at]->recognizes(input))
			return formats[at];
		/* Not before the first, the stream: a live one must flow at once. */
		xt_input_need(input, 64 << 10);
	}
	if (xt_known(xt_db_application_id(input)))
		xt_db_require_whole(input); /* The tables that would tell its kind may be lost. */
	xt_fail(input->err, "cannot read '%s': %s", input->name, what_else(input));
	return NULL;
}
