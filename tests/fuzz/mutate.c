/* Byte mutations seldom spell a number near a limit, and those are the ones that overflow. */
#include <glib.h>
#include <stdbool.h>

#include "libfuzzer.h"

static const char *const extremes[] = {
	"0",
	"1",
	"-1",
	"2",
	"null",
	"65536",
	"2147483647",
	"2147483648",
	"-2147483649",
	"4294967296",
	"9223372036854775",
	"-9223372036854775",
	"9223372036",
	"4611686018427387904",
	"-4611686018427387904",
	"9223372036854775806",
	"9223372036854775807",
	"-9223372036854775807",
	"-9223372036854775808",
	"18446744073709551615",
	"1e308",
	"-1e308",
	"1e-320",
	"0.5",
};

static const int64_t extreme_words[] = {0, -1, INT64_MAX, INT64_MIN, -INT64_MAX, INT64_MAX / 2 + 1};

static bool starts_number(const uint8_t *data, size_t at)
{
	return g_ascii_isdigit(data[at]) && (at == 0 || !g_ascii_isdigit(data[at - 1]));
}

static size_t replace_number(uint8_t *data, size_t size, size_t room, unsigned *seed)
{
	size_t begin = size, seen = 0;
	for (size_t at = 0; at < size; at++)
		if (starts_number(data, at) && (size_t)rand_r(seed) % ++seen == 0)
			begin = at;
	size_t end = begin;
	while (end < size && (g_ascii_isdigit(data[end]) || data[end] == '.'))
		end++;
	begin -= begin && data[begin - 1] == '-';
	const char *number = extremes[(size_t)rand_r(seed) % G_N_ELEMENTS(extremes)];
	size_t length = strlen(number), new_size = size - (end - begin) + length;
	if (new_size > room)
		return size;
	memmove(data + begin + length, data + end, size - end);
	memcpy(data + begin, number, length); /* NOLINT(bugprone-not-null-terminated-result) */
	return new_size;
}

static size_t replace_word(uint8_t *data, size_t size, unsigned *seed)
{
	int64_t word = extreme_words[(size_t)rand_r(seed) % G_N_ELEMENTS(extreme_words)];
	memcpy(data + (size_t)rand_r(seed) % (size / sizeof word) * sizeof word, &word,
	       sizeof word);
	return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
	bool is_text = !memchr(data, 0, size);
	int choice = rand_r(&seed) % 4;
	if (is_text && choice < 2)
		return replace_number(data, size, room, &seed);
	if (!is_text && choice == 0 && size >= sizeof(int64_t))
		return replace_word(data, size, &seed);
	return LLVMFuzzerMutate(data, size, room);
}
