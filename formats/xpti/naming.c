#include "xpti/naming.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/units.h"

enum { LONGEST_PART = 64 };

#define LETTERS_AND_DIGITS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS

static void learn(char **part, const char *value, const char *allowed, char substitute)
{
	g_free(*part);
	*part = value && *value ? g_strcanon(g_strndup(value, LONGEST_PART), allowed, substitute)
				: NULL;
}

void xt_naming_learn(struct xt_naming *naming, const struct xt_batch *meta)
{
	for (size_t row = 0; row < meta->rows; row++) {
		const char *key = xt_text(meta, XT_META_KEY, row),
			   *value = xt_text(meta, XT_META_VALUE, row);
		if (g_strcmp0(key, "job") == 0)
			learn(&naming->job, value, LETTERS_AND_DIGITS "._", '-');
		else if (g_strcmp0(key, "session") == 0)
			learn(&naming->session, value, LETTERS_AND_DIGITS ".", '-');
		else if (g_strcmp0(key, "rank") == 0)
			learn(&naming->rank, value, G_CSET_DIGITS, '0');
		else if (g_strcmp0(key, "attach_pid") == 0)
			learn(&naming->attach_pid, value, G_CSET_DIGITS, '0');
	}
}

static int64_t id_from(const char *variable)
{
	const char *text = getenv(variable);
	return text ? xt_parse_int(text, strlen(text)) : XT_NULL;
}

/* SQLite gives a log to the owner of its database. Some file systems have no owners. */
static void give_to_sudo_user(const char *path)
{
	int64_t user = id_from("SUDO_UID"), group = xt_or(id_from("SUDO_GID"), -1);
	if (geteuid() == 0 && user > 0)
		(void)!lchown(path, (uid_t)user, (gid_t)group);
}

static bool make_directories(const char *path)
{
	if (mkdir(path, 0777) == 0) {
		give_to_sudo_user(path);
		return true;
	}
	if (errno != ENOENT)
		return errno == EEXIST;
	g_autofree char *parent = g_path_get_dirname(path);
	return strcmp(parent, path) != 0 && !g_file_test(parent, G_FILE_TEST_IS_DIR) &&
	       make_directories(parent) && make_directories(path);
}

/* In UTC, so that the names' order is that of the runs, whatever the zone or season. */
static char *first_component(const struct xt_naming *naming)
{
	g_autoptr(GDateTime) time =
		g_date_time_new_from_unix_utc(naming->started_us / G_USEC_PER_SEC);
	g_autofree char *seconds = g_date_time_format(time, "%Y%m%d_%H%M%S");
	g_autofree char *stamp =
		g_strdup_printf("%s_%06" PRId64, seconds, naming->started_us % G_USEC_PER_SEC);
	if (naming->is_session)
		return g_strdup_printf("attach_%s_%s",
				       naming->attach_pid ? naming->attach_pid : "0", stamp);
	if (naming->job && naming->rank)
		return g_strdup_printf("computing_%s_job%s_rank%s", stamp, naming->job,
				       naming->rank);
	return g_strconcat("computing_", stamp, NULL);
}

static bool is_taken(const char *directory, const char *component)
{
	g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);
	for (const char *name; entries && (name = g_dir_read_name(entries));)
		if (g_str_has_prefix(name, component))
			return true;
	return false;
}

static char *choose_stem(struct xt_naming *naming)
{
	for (;; naming->started_us++) {
		g_autofree char *component = first_component(naming);
		g_autofree char *session =
			naming->is_session
				? g_strconcat("session_", naming->session ? naming->session : "0",
					      NULL)
				: NULL;
		if (!is_taken(naming->directory, component))
			return g_build_filename(naming->directory, component, session, NULL);
	}
}

static char *create(const struct xt_naming *naming, int64_t device, struct xt_error *err)
{
	char *path = xt_known(device)
			     ? g_strdup_printf("%s_dev%" PRId64 ".xpti", naming->stem, device)
			     : g_strconcat(naming->stem, "_host.xpti", NULL);
	g_autofree char *directory = g_path_get_dirname(path);
	int fd = make_directories(directory)
			 ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)
			 : -1;
	if (fd < 0) {
		xt_fail_errno(err, "cannot write '%s'", path);
		g_free(path);
		return NULL;
	}
	close(fd);
	give_to_sudo_user(path);
	return path;
}

char *xt_naming_create(struct xt_naming *naming, int64_t device, struct xt_error *err)
{
	if (naming->stem)
		return create(naming, device, err);
	if (!make_directories(naming->directory)) {
		xt_fail_errno(err, "cannot make the directory '%s'", naming->directory);
		return NULL;
	}
	/* Two runs with one stem would be read as one, even if on different devices. */
	int lock = open(naming->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (lock >= 0)
		flock(lock, LOCK_EX);
	naming->stem = choose_stem(naming);
	char *path = create(naming, device, err);
	if (lock >= 0)
		close(lock);
	return path;
}

void xt_naming_clear(struct xt_naming *naming)
{
	g_free(naming->job);
	g_free(naming->rank);
	g_free(naming->attach_pid);
	g_free(naming->session);
	g_free(naming->stem);
}
