# shellcheck shell=bash
# Completion for bash, and for zsh after bashcompinit. It reads everything from --help.

# _vectune_read WHAT: picks words from the help on stdin. WHAT is "commands", "flags", or a flag,
# which gives the type of its value and then the choices that its description lists, if any.
# The layout differs between versions of CLI11: newer ones write headings in capitals, pad the
# names and wrap the descriptions.
_vectune_read() {
  awk -v what="$1" '
    /^[^ ]/ { section = tolower($1); wanted = 0; next }
    { match($0, /^ */); continues = RLENGTH > 20 }
    continues { if (wanted) text = text " " $0; next }
    { wanted = 0 }
    section == "subcommands:" { if (NF && what == "commands") print $1; next }
    $1 ~ /^-/ {
      line = $0
      sub(/^ +/, "", line)
      while (match(line, /^-[-A-Za-z0-9_]+/)) {
        flag = substr(line, 1, RLENGTH)
        line = substr(line, RLENGTH + 1)
        sub(/^, */, "", line)
        if (what == "flags") print flag
        if (what == flag) wanted = 1
      }
      if (!wanted || line !~ /^ [A-Z]/ || line ~ /^ (Excludes|Needs):/) { wanted = 0; next }
      split(line, words, " ")
      print words[1]
      text = match(line, /  /) ? substr(line, RSTART) : ""
    }
    END {
      gsub(/ +/, " ", text)
      gsub(/ ?\([^)]*\)/, "", text)
      sub(/\. .*/, "", text)
      sub(/.*: /, "", text)
      gsub(/ or /, ", ", text)
      if (text !~ /^ ?[A-Za-z0-9_]+(, [A-Za-z0-9_]+)+ ?$/) exit
      gsub(/,/, "", text)
      print text
    }'
}

# _vectune_offer TYPED WORDS [HEAD]: offers the words that start with TYPED, each after HEAD.
_vectune_offer() {
  local word
  for word in $2; do
    if [[ $word == "$1"* ]]; then COMPREPLY+=("${3-}$word"); fi
  done
}

_vectune() {
  local IFS=$' \t\n' typed=${COMP_WORDS[COMP_CWORD]-} before=${COMP_WORDS[COMP_CWORD - 1]}
  local command help commands value='' i
  command=("${COMP_WORDS[0]/#\~\//$HOME/}")
  COMPREPLY=()

  # Only words that the help names as commands are run, never the rest of the line.
  for ((i = 1; ; i++)); do
    help=$("${command[@]}" --help 2>/dev/null) || return 0
    commands=$(_vectune_read commands <<<"$help")
    if ((i >= COMP_CWORD)) || [[ -z $commands ]]; then break; fi
    [[ $'\n'$commands$'\n' == *$'\n'"${COMP_WORDS[i]}"$'\n'* ]] || return 0
    command+=("${COMP_WORDS[i]}")
  done

  # bash splits --flag=value into three words.
  if [[ $typed == = ]]; then
    typed=''
  elif [[ $before == = ]]; then
    before=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  if [[ $before == -* ]]; then value=$(_vectune_read "$before" <<<"$help"); fi

  # An empty reply leaves the shell to complete file names.
  case $value in
    FILE* | DIR*) ;;
    '')
      if [[ $typed == -* ]]; then
        _vectune_offer "$typed" "$(_vectune_read flags <<<"$help")"
      else
        _vectune_offer "$typed" "$commands"
      fi
      ;;
    *$'\n'*) _vectune_offer "${typed##*,}" "${value#*$'\n'}" "${typed%"${typed##*,}"}" ;;
    *) compopt +o default 2>/dev/null || true ;;
  esac
}

complete -o default -F _vectune vectune
