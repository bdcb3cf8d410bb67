/* xtop-parallel: have GNU parallel run a command on each profile, and vouch for the result.
 * Parallel passes on the output of the jobs that finished even if another failed, and that
 * looks like a whole stream. So a failure must end in an `abort`. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cli.h"
#include "base/io.h"
#include "input/inputs.h"
#include "stream/builder.h"
#include "stream/writer.h"

static const char *command, *jobs;
static GPtrArray *hosts;
static bool quiet;

static const struct xt_cli cli = {
	.usage = "xtop-parallel --command TEXT [OPTION...] INPUT...",
	.summary = "Run a command on each profile through GNU parallel, and join their streams.",
	.options =
		(const struct xt_option[]){
			{"command", 0, "TEXT", "for the shell; a profile's files are appended",
			 .text = &command},
			{"jobs", 'j', "N", "how many at once on each host; 0 is one for each CPU",
			 .text = &jobs},
			{"hosts", 0, "LOGIN,...", "run them on these; ':' is this machine",
			 .list = &hosts},
			{"quiet", 'q', .help = "do not say which files were picked",
			 .flag = &quiet},
			{0}},
	.least_operands = 1,
	.most_operands = XT_ANY_NUMBER,
	.writes_stream = true,
};

/* A command line for each profile, each ending in a zero byte. */
static void list_jobs(const struct xt_inputs *inputs, GString *lines, struct xt_error *err)
{
	for (guint at = 0; at < inputs->profiles->len; at++) {
		const struct xt_profile_files *profile = inputs->profiles->pdata[at];
		g_string_append(lines, command);
		for (guint file = 0; file < profile->paths->len; file++) {
			const char *path = profile->paths->pdata[file];
			if (strcmp(path, "-") == 0 || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
				xt_fail_usage(err, "'%s' is no file, so a job cannot read it",
					      path);
			g_autofree char *whole = g_canonicalize_filename(".", NULL),
					*full = g_build_filename(*path == '/' ? "/" : whole, path,
								 NULL),
					*word = g_shell_quote(full);
			g_string_append_printf(lines, " %s", word);
		}
		g_string_append_c(lines, '\0');
	}
}

static GStrv parallel_arguments(int64_t at_once)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	g_strv_builder_add_many(words, "parallel", "--plain", "--null", "--keep-order", "--halt",
				"now,fail=1", NULL);
	g_autofree char *count = g_strdup_printf("%" G_GINT64_FORMAT, at_once);
	g_strv_builder_add_many(words, "--jobs", at_once ? count : "100%", NULL);
	for (guint at = 0; at < hosts->len; at++)
		g_strv_builder_add_many(words, "--sshlogin", hosts->pdata[at], NULL);
	return g_strv_builder_end(words);
}

static void run_jobs(const GString *lines, int64_t at_once, struct xt_error *err)
{
	g_auto(GStrv) arguments = parallel_arguments(at_once);
	g_autoptr(GError) error = NULL;
	GPid parallel;
	int feed, status = 0;
	if (!g_spawn_async_with_pipes(NULL, arguments, NULL,
				      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
				      &parallel, &feed, NULL, NULL, &error)) {
		xt_fail(err, "%s; install the package 'parallel'", error->message);
		return;
	}
	signal(SIGPIPE, SIG_IGN);
	bool was_fed = xt_write_all(feed, lines->str, lines->len);
	close(feed);
	if (waitpid(parallel, &status, 0) >= 0 && was_fed && status == 0)
		return;
	if (WIFEXITED(status) && WEXITSTATUS(status) == XT_MISUSE)
		xt_fail_usage(err, "a job refused its options");
	xt_fail(err, "a job failed, so the result would lack a profile");
}

int main(int argc, char **argv)
{
	char **operands = xt_cli_init(&cli, argc, argv);
	int64_t at_once = xt_cli_count("--jobs", jobs, 0);
	if (!command)
		xt_die_usage("give --command, as in --command 'xtop digest'");
	if (isatty(STDOUT_FILENO))
		xt_die_usage("will not write a binary stream to a terminal");
	struct xt_error err = {0};
	struct xt_inputs inputs = {0};
	g_autoptr(GString) lines = g_string_new(NULL);
	if (xt_inputs_resolve(&inputs, operands, &err))
		list_jobs(&inputs, lines, &err);
	for (guint at = 0; !quiet && !xt_failed(&err) && at < inputs.remarks->len; at++)
		xt_tell("%s", (char *)inputs.remarks->pdata[at]);
	xt_inputs_clear(&inputs);
	if (!xt_failed(&err))
		run_jobs(lines, at_once, &err);

	int status = xt_cli_finish(&err);
	if (status != XT_SUCCESS) {
		struct xt_writer *writer = xt_writer_open(STDOUT_FILENO, "standard output", &err);
		xt_put_mark(xt_writer_sink(writer), &xt_abort_table);
		xt_writer_close(writer);
	}
	return status;
}
