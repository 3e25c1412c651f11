# shellcheck shell=bash
# Bash completion for mpitwin: commands and options come from the program, and files from the shell.
_mpitwin() {
  local word=${COMP_WORDS[COMP_CWORD]} offered
  if [[ ${COMP_WORDS[COMP_CWORD - 1]} == --backend ]]; then
    offered='sim mpi emu'
  else
    offered=$("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD-1}")
    [[ $word == -* ]] || offered=$(grep -v '^-' <<<"$offered")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$word")
}
complete -o default -F _mpitwin mpitwin
