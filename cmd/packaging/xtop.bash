# shellcheck shell=bash
# bash completion for xtop. Commands and options come from --help, so none can be out of date.

_xtop() {
	local xtop=${1/#\~/$HOME} current=${COMP_WORDS[COMP_CWORD]} at=1 words=
	[[ $COMP_CWORD == 1 || ${COMP_WORDS[1]} != @(--explain|help) ]] || at=2
	if ((COMP_CWORD <= at)); then
		words="--explain --help --version $("$xtop" --help | sed -n 's/^  \([[:lower:]]*\) .*/\1/p')"
	elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *' -- '* ]]; then
		[[ ${COMP_WORDS[COMP_CWORD - 1]} != -- ]] || words=$(compgen -c -- "$current")
	elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == --format ]]; then
		words='table csv json jsonl markdown'
	elif [[ $current == -* ]]; then
		words=$("$xtop" "${COMP_WORDS[at]}" --help 2>/dev/null | grep -oE -- ' --[[:lower:]][[:lower:]-]*' | sort -u)
	fi
	local word
	COMPREPLY=()
	while read -r word; do
		[[ -z $word || $word != "$current"* ]] || COMPREPLY+=("$word")
	done <<<"${words// /$'\n'}"
}

complete -o default -F _xtop xtop
