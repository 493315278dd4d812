#compdef sorrel
# Completion of sorrel for zsh. The program itself knows the words; if it has none, files are offered.
_sorrel() {
	local -a found
	found=(${(f)"$($words[1] completion words "${(@)words[2,CURRENT]}" 2>/dev/null)"})
	found=("${(@)found/$'\t'/:}")
	_describe sorrel found || _files
}
if [[ $funcstack[1] == _sorrel ]]; then _sorrel "$@"; else compdef _sorrel sorrel; fi
