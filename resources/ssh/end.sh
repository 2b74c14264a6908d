# Ending process trees, on the other machine. Every process that Tenon starts there inherits a variable with a random
# name. Signals go to single process ids that were traced to that name, never to a group and never by program name.

# Some builds of BusyBox read past a NUL only with -z, and the others do not know that option.
if echo a | grep -qz a 2>/dev/null; then past_nul=z; else past_nul=''; fi

# Prints "PID PARENT GROUP" for each live process, and "PID" alone for each that carries the variable.
process_table() {
  if [ -r /proc/self/stat ]; then
    grep "-lF$past_nul" -e "$1" /proc/[0-9]*/environ | cut -d / -f 3
    # The id is taken from the file's name, because a program's own name can hold anything.
    grep '' /proc/[0-9]*/stat /dev/null |
      awk '{ split($0, name, "/"); if (sub(/.*\) /, "") && $1 != "Z" && NF > 19) print name[3], $2, $3 }'
  else
    { echo "$1"; ps -axEww -o pid=,ppid=,pgid=,stat=,command= || ps -axeww -o pid=,ppid=,pgid=,stat=,command=; } |
      awk 'NR == 1 { name = $0; next } $4 !~ /^Z/ { print $1, $2, $3; if (index($0, name)) print $1 }'
  fi
}

# members VARIABLE LEADER KNOWN [SPARE_CHILD]: the marked and the known, the groups that they lead, and all their descendants.
# The group of a leader that has gone counts too, since its number cannot be given out while it has members.
members() {
  process_table "$1" | awk -v leader="$2" -v known="$3" -v spare="$4" -v self="$$" '
    BEGIN { count = split(known, ids); for (at = 1; at <= count; at++) ours[ids[at]] = 1 }
    NF == 1 { ours[$1] = 1 }
    NF == 3 && $1 > 1 && $1 != self { parent[$1] = $2; group[$1] = $3 }
    END {
      if (leader > 1 && leader != self && !(leader in parent)) ours[leader] = 1
      do {
        grew = 0
        for (id in parent) if (!(id in ours) && (parent[id] in ours || group[id] in ours)) grew = ours[id] = 1
      } while (grew)
      for (id in parent) if (id in ours && !(spare && parent[id] == leader)) printf "%s ", id
    }'
}

# end_tree VARIABLE [LEADER [SUPERVISED]] asks politely, then insists, and returns once no process is left.
# A supervisor, which is the leader's child, is not asked: it would take the others with it at once.
end_tree() {
  case $1 in TENON_SSH_????????????????_*) ;; *) return 1 ;; esac
  left=$(members "$1" "$2" '' "$3")
  [ -z "$left" ] || kill -s TERM $left
  for wait in 0.01 0.04 0.1 0.2 0.35 kill 0.05 kill 0.2 kill 1 kill 3; do
    [ -n "$left" ] || return 0
    if [ "$wait" = kill ]; then kill -s KILL $left; else pause "$wait"; fi
    left=$(members "$1" "$2" "$left")
  done
}

# await_writes VARIABLE ends the writing shell of a connection that dropped. A write that has begun ignores the signal,
# and gets two minutes to finish, so that nobody reads its files halfway.
await_writes() {
  case $1 in TENON_WRITER_????????????????_) ;; *) return 1 ;; esac
  left=$(members "$1" '' '' '')
  [ -z "$left" ] || kill -s TERM $left
  deadline=$(($(date +%s) + 120))
  while [ -n "$left" ] && [ "$(date +%s)" -lt "$deadline" ]; do
    pause 0.1
    left=$(members "$1" '' "$left" '')
  done
}
