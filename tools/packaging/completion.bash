# Bash completion for any Wireloom tool. It asks the tool's --help, so it cannot go out of date.

_wireloom() {
  local tool=$1 current=$2 previous=$3 flags value words=
  while read -r flags value _; do
    [[ $flags == -* ]] || continue
    if [[ $current == -* ]]; then
      flags=${flags//\{false\}/}
      words+=" ${flags//,/ }"
    elif [[ ,$flags, == *,"${previous//_/-}",* && $value == *'|'* ]]; then
      words=${value//|/ }
    fi
  done < <("${tool/#\~/$HOME}" --help 2>/dev/null)
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _wireloom "${BASH_SOURCE[0]##*/}"
