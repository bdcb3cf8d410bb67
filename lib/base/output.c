#include "base/output.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/temporary.h"

bool xt_output_fail(struct xt_output *output)
{
	if (!output->path)
		return xt_fail_errno(output->err, "cannot write to standard output");
	return xt_fail_errno(output->err, "cannot write '%s'", output->path);
}

static int create_named(struct xt_output *output)
{
	g_autofree char *directory = g_path_get_dirname(output->target);
	output->temporary = g_build_filename(directory, ".xtop-XXXXXX", NULL);
	int fd = xt_temporary_create(output->temporary, 0666);
	if (fd < 0)
		g_clear_pointer(&output->temporary, g_free);
	return fd;
}

/* A nameless file survives not even SIGKILL, but NFS has none. */
static int create_aside(struct xt_output *output, enum xt_output_kind kind)
{
	char *real = realpath(output->path, NULL);
	output->target = real ? real : g_strdup(output->path);
	g_autofree char *directory = g_path_get_dirname(output->target);
	int fd = kind == XT_OUTPUT_NAMED ? -1
					 : open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
	return fd >= 0 ? fd : create_named(output);
}

static FILE *open_path(struct xt_output *output, enum xt_output_kind kind)
{
	struct stat existing;
	bool exists = stat(output->path, &existing) == 0;
	if (exists && !S_ISREG(existing.st_mode) && kind != XT_OUTPUT_NAMED)
		return fopen(output->path, "we");
	if (exists && !S_ISREG(existing.st_mode)) {
		xt_fail(output->err, "cannot write '%s': it is not a regular file", output->path);
		return NULL;
	}
	if (exists && access(output->path, W_OK) != 0)
		return NULL;
	int fd = create_aside(output, kind);
	if (fd >= 0 && exists)
		fchmod(fd, existing.st_mode & ACCESSPERMS);
	return fd < 0 ? NULL : fdopen(fd, "w");
}

struct xt_output *xt_output_open(const char *path, enum xt_output_kind kind, struct xt_error *err)
{
	struct xt_output *output = g_new0(struct xt_output, 1);
	output->err = err;
	output->path = path && strcmp(path, "-") != 0 ? g_strdup(path) : NULL;
	if (!output->path && kind == XT_OUTPUT_NAMED)
		xt_fail_usage(err, "this format cannot go to standard output; name a file with -o");
	else if (!(output->file = output->path ? open_path(output, kind) : stdout))
		xt_output_fail(output);
	else if (kind == XT_OUTPUT_BINARY && isatty(fileno(output->file)))
		xt_fail_usage(err,
			      "will not write binary data to a terminal; redirect it, or use -o");
	if (xt_failed(err))
		g_clear_pointer(&output, xt_output_close);
	return output;
}

bool xt_output_flush(struct xt_output *output)
{
	return (fflush(output->file) == 0 && !ferror(output->file)) || xt_output_fail(output);
}

/* linkat will not replace a file and rename will, so a nameless file takes two steps. */
static bool give_name(struct xt_output *output)
{
	int placeholder = create_named(output);
	if (placeholder < 0)
		return false;
	close(placeholder);
	unlink(output->temporary);
	g_autofree char *self = g_strdup_printf("/proc/self/fd/%d", fileno(output->file));
	return linkat(AT_FDCWD, self, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) == 0;
}

static bool put_in_place(struct xt_output *output)
{
	return fdatasync(fileno(output->file)) == 0 && (output->temporary || give_name(output)) &&
	       rename(output->temporary, output->target) == 0;
}

void xt_output_close(struct xt_output *output)
{
	if (!output)
		return;
	if (!xt_failed(output->err) && xt_output_flush(output) && output->target &&
	    !put_in_place(output))
		xt_output_fail(output);
	if (output->file && output->file != stdout)
		fclose(output->file);
	if (output->temporary && xt_failed(output->err))
		unlink(output->temporary);
	xt_temporary_forget(output->temporary);
	g_free(output->temporary);
	g_free(output->target);
	g_free(output->path);
	g_free(output);
}
