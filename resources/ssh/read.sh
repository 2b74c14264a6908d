# Reading, on the other machine. `mark` ends a field of the reply.

# POSIX has no stat. GNU and BusyBox share one spelling, the BSDs and macOS another.
if stat -c %f / >/dev/null 2>&1; then
  stat_flag=-c stat_entry='%f|%s|%y|%z|%n//' stat_owner='%h %u:%g %a' stat_time=%Y
else
  stat_flag=-f stat_entry='%Xp|%z|%Fm|%Fc|%N//' stat_owner='%l %u:%g %Mp%Lp' stat_time=%m
fi

entries() {
  printf '%s\000' "$@" | xargs -0 stat "$stat_flag" "$stat_entry"
  mark
}

# resolve PATH [KEEP_LINK] sets $real, also for a path that does not exist, and ends a field with it.
resolve() {
  rest=$1 real='' links=0 problem=''
  while [ -n "$rest" ]; do
    part=${rest%%/*}
    case $rest in */*) rest=${rest#*/} ;; *) rest='' ;; esac
    case $part in
      '' | .) continue ;;
      ..) real=${real%/*} && continue ;;
    esac
    if [ -L "$real/$part" ] && { [ -n "$rest" ] || [ -z "$2" ]; }; then
      [ $((links += 1)) -le 40 ] || { problem=ELOOP && break; }
      target=$(readlink -n "$real/$part" && echo .) || { problem=EIO && break; }
      case $target in /*) real='' ;; esac
      rest=${target%.}${rest:+/$rest}
    else
      [ -x "$real/" ] || [ ! -d "$real/" ] || { problem=EACCES && break; }
      real=$real/$part
    fi
  done
  real=${real:-/}
  printf %s "$real"
  mark "$problem"
}

# content PATH OFFSET LENGTH [LATER]. With LATER, a plain file is left to `together`, which spares a process for each.
content() {
  if [ -L "$1" ]; then readlink -n "$1"
  elif [ ! -f "$1" ] || [ "$3" = 0 ]; then :
  elif [ ! -r "$1" ]; then mark EACCES && return
  elif [ -n "$4" ]; then later="$later \"\$$4\"" && mark later && return
  elif [ "$2" = 0 ]; then head -c "$3" "$1"
  else tail -c "+$(($2 + 1))" "$1" | head -c "$3"
  fi && mark || mark EIO
}

# together LENGTH
together() {
  eval "head -c $1 /dev/null $later"
  mark
}

# scan FOLDER DEPTH LIMIT FIND_TEST… Since find goes depth first, a tree past the limit is cut at a level.
scan() (
  cd "$1" || exit
  depth=$2 limit=$3
  shift 3
  fits() {
    levels=$1 && shift
    [ "$(find . -maxdepth "$levels" ! -path . -print \( "$@" \) -prune | head -n $((limit + 1)) | wc -l)" -le "$limit" ]
  }
  list() {
    levels=$1 && shift
    find . -maxdepth "$levels" ! -path . -print0 \( "$@" \) -prune | xargs -0 stat "$stat_flag" "$stat_entry"
  }
  if [ -z "$limit" ] || fits "$depth" "$@"; then
    list "$depth" "$@"
  else
    level=1
    while [ "$level" -lt "$depth" ] && fits "$level" "$@"; do level=$((level + 1)); done
    list $((level - 1)) "$@"
    list "$level" "$@" | head -n $((limit * 2))
  fi
)

# scan_changes SINCE FILES BYTES SCAN_ARGUMENT… gives the listing, its latest change time, and then the name and content
# of each file that has changed since. If those are more than FILES or BYTES, it gives none of them.
scan_changes() {
  since=$1 most_files=$2 most_bytes=$3
  shift 3
  { changed=$(scan "$@" | awk -F '|' -v since="$since" -v files="$most_files" -v bytes="$most_bytes" '
    { print | "cat >&3" }
    $4 "" > latest && $4 ~ /^[0-9][-0-9:.+ ]*$/ { latest = $4 "" }
    since != "" && $4 "" >= since "" && NF == 5 && $1 ~ /^8...$/ && $5 ~ /^\.\/.*\/\/$/ && files >= 0 {
      files--; bytes -= $2; names = names "\n" $5
    }
    END { close("cat >&3"); print latest (files >= 0 && bytes >= 0 ? names : "") }'); } 3>&1
  mark
  printf '%s\n' "$changed" | {
    read -r latest && mark "$latest"
    while IFS= read -r name; do
      printf %s "${name%//}" && mark
      content "$1/${name%//}" 0 $((most_bytes + 1)) </dev/null
    done
  }
}
