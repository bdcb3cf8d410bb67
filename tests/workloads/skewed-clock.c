/* An OpenCL layer that makes the driver below it look like one with a clock of its own: an hour
 * ahead of the host's, and 100 parts in a million fast. With CLOCK=no-queued it has no
 * time for the enqueue, and with CLOCK=none it only counts from 0 to 3. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdlib.h>
#include <string.h>

static const cl_icd_dispatch *driver;

static cl_int CL_API_CALL skew(cl_event event, cl_profiling_info what, size_t room, void *answer,
			       size_t *answer_size)
{
	cl_int status = driver->clGetEventProfilingInfo(event, what, room, answer, answer_size);
	const char *clock = getenv("CLOCK");
	cl_ulong *ns = answer;
	if (status != CL_SUCCESS || !ns)
		return status;
	if (clock && (strcmp(clock, "none") == 0 || what == CL_PROFILING_COMMAND_QUEUED))
		*ns = what - CL_PROFILING_COMMAND_QUEUED;
	else
		*ns += *ns / 10000 + 3600000000000;
	return status;
}

cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
				  void *param_value, size_t *param_value_size_ret)
{
	(void)param_value_size, (void)param_value_size_ret;
	if (param_name != CL_LAYER_API_VERSION || !param_value)
		return CL_INVALID_VALUE;
	*(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
	return CL_SUCCESS;
}

cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
			       cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
	static const cl_icd_dispatch table = {.clGetEventProfilingInfo = skew};
	driver = target_dispatch;
	*num_entries_ret = num_entries;
	*layer_dispatch_ret = &table;
	return CL_SUCCESS;
}
