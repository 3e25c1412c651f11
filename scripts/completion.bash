# shellcheck shell=bash
# Bash completion for mpitwin: commands and options come from the program, and files from the shell.
_mpitwin() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} offered
  [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}
  if [[ $before == --backend ]]; then
    offered='sim mpi emu'
  else
    offered=$("${1/#\~/$HOME}" --complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" 2>/dev/null)
    [[ $word == -* ]] || offered=$(grep -v '^-' <<<"$offered")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$word")
}
complete -o default -F _mpitwin mpitwin
