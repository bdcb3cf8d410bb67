# shellcheck shell=bash
# What the pipelines for CPU samples share: their default input, and the join with tasks.
# shellcheck source=common.sh
source "${0%/*}/common.sh"

route during --task= --kernel= --device-idle

sample_stages() {
	local samples=sample,stack,frame,thread,meta
	local work=task.id,task.kernel,task.device,task.overhead,task.tid,span.role,span.category,span.device,span.duration
	if ((${#during[@]})); then
		read_stage --default perf.data --tid-picks-samples --only "$samples,$work"
		stage xtop-during "${during[@]}"
	else
		read_stage --default perf.data --only "$samples"
	fi
}
