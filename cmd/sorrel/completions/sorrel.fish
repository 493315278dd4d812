# Completion of sorrel for fish. The program itself knows the words; if it has none, files are offered.
function __sorrel_words
    set -l before (commandline -opc)
    set -l current (commandline -ct)
    set -l program $before[1]
    set -e before[1]
    $program completion words $before "$current" 2>/dev/null | string match -r '.+'
    or __fish_complete_path "$current"
end
complete -c sorrel -f -a '(__sorrel_words)'
