# shellcheck shell=bash
# What the pipelines for CPU samples share: their default input, and the join with tasks.
# shellcheck source=common.sh
source "${0%/*}/common.sh"

route during --task= --kernel= --device-idle

# Standard input counts as an input when it was redirected for this command, and not when it
# is merely what a script or a remote shell was started with.
default_to_perf_data() {
	[[ ${#operands[@]} == 0 && -f perf.data ]] || return 0
	[[ ! -c /dev/stdin && -e /dev/stdin && ! /dev/stdin -ef /proc/$PPID/fd/0 ]] || operands=(perf.data)
}

# Sets `quiet` for a later stage, and `paths` to the options that say where binaries are. Moves
# filters on `tid` to `thread_filters`: before a join they would drop tasks too.
split_selection() {
	local words=("${selection[@]}") option value
	selection=() quiet=() paths=() thread_filters=()
	set -- "${words[@]}"
	while (($#)); do
		case $1 in
		-q | --quiet) quiet=(-q) && shift && continue ;;
		*=*) option=${1%%=*} value=${1#*=} && shift ;;
		*) option=$1 value=$2 && shift 2 ;;
		esac
		[[ $option != --@(sysroot|*-path|*-paths) ]] || paths+=("$option" "$value")
		if [[ $option == --filter && $value =~ ^\ *tid[^_[:alnum:]] && ${#during[@]} != 0 ]]; then
			thread_filters+=("$value")
		else
			selection+=("$option" "$value")
		fi
	done
	selection+=("${quiet[@]}")
}

sample_stages() {
	default_to_perf_data
	split_selection
	if ((${#during[@]})); then
		read_stage sample,stack,frame,thread,meta,task.id,task.kernel,task.device,task.overhead,task.tid
		stage xtop-during "${during[@]}"
		((${#thread_filters[@]} == 0)) || stage xtop-filter "${thread_filters[@]}"
	else
		read_stage sample,stack,frame,thread,meta
	fi
}
