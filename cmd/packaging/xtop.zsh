#compdef xtop
# zsh completion for xtop. Commands and options come from --help, so none can be out of date.

local -a found
local at=2 dashes=${words[(i)--]}
[[ $words[2] == (--explain|help) ]] && at=3

if (( CURRENT <= at )); then
	found=(${(f)"$($~words[1] --help | sed -n 's/^  \([[:lower:]]*\)  */\1:/p')"})
	_describe command found
elif (( dashes < CURRENT )); then
	shift $dashes words
	(( CURRENT -= dashes ))
	_normal
elif [[ $words[CURRENT-1] == --format ]]; then
	compadd table csv json jsonl markdown
elif [[ $PREFIX == -* ]]; then
	found=(${(f)"$($~words[1] $words[at] --help 2>/dev/null | grep -oE -- ' --[[:lower:]][[:lower:]-]*' | tr -d ' ')"})
	compadd -a found
else
	_files
fi
