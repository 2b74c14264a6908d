# Finding and starting programs, on the other machine. Only the shell's own commands are used.

# locate NAME PATH sets $found. Relative entries are skipped: they would find the project's own programs.
locate() {
  case $1 in */*) found=$1 && [ -f "$1" ] && [ -x "$1" ]; return ;; esac
  rest=$2:
  while [ -n "$rest" ]; do
    found=${rest%%:*} rest=${rest#*:}
    found=${found%/}/$1
    case $found in /?*/*) [ -f "$found" ] && [ -x "$found" ] && return ;; esac
  done
  return 1
}

# launch FOLDER PATH PROGRAM ARGUMENT…, with the caller's `set_environment` and `still_absent`.
# The exit is marked on both streams, because a stray child may keep them open long after.
launch() {
  cd "$1" 2>/dev/null || { mark no-folder && return; }
  locate "$3" "$2" || { mark no-program && return; }
  shift 3
  set -- "$found" "$@"
  trap : HUP INT TERM
  exec 3>&2 2>/dev/null
  mark started
  (unset OLDPWD; set_environment; exec "$@" 2>&3 3>&-)
  code=$?
  if still_absent; then mark "exit $code absent"; else mark "exit $code"; fi
  mark "exit $code" >&3
}
