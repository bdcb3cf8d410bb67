#include "base/io.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool xt_write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count =
			TEMP_FAILURE_RETRY(write(fd, (const char *)bytes + done, size - done));
		if (count < 0)
			return false;
		done += (size_t)count;
	}
	return true;
}

ssize_t xt_read_some(int fd, void *bytes, size_t size)
{
	return TEMP_FAILURE_RETRY(read(fd, bytes, size));
}

bool xt_read_all_at(int fd, void *bytes, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = TEMP_FAILURE_RETRY(
			pread(fd, (char *)bytes + done, size - done, (off_t)(offset + done)));
		if (count == 0)
			errno = ENODATA;
		if (count <= 0)
			return false;
		done += (size_t)count;
	}
	return true;
}

void xt_widen_pipe(int fd)
{
	fcntl(fd, F_SETPIPE_SZ, 1 << 20);
}
