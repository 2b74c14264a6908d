# Writing, on the other machine. The steps of one write run in one subshell, in this order: every file is staged,
# every file is verified, and only then are they swapped in. `file` chooses the one that the next step is about.

if command -v sha256sum >/dev/null; then digest() { sha256sum; }
elif command -v shasum >/dev/null; then digest() { shasum -a 256; }
elif command -v sha256 >/dev/null; then digest() { sha256; }
else digest() { openssl dgst -r -sha256; }
fi

pause() { sleep "$1" 2>/dev/null || sleep 1; }

# file NUMBER PATH STAGE BACKUP
file() {
  number=$1 path=$2 stage=$3 backup=$4
  eval "state=\${state$1-} in_place=\${in_place$1-}"
}

reach() { eval "state$number=\$1 in_place$number=\$in_place"; }

refuse() { echo "$1" >&2 && return 1; }

# no_link_above PATH
no_link_above() {
  above=${1%/*}
  while [ -n "$above" ]; do
    [ ! -L "$above" ] || refuse CHANGED || return
    above=${above%/*}
  done
}

make_folder() {
  [ -e "${1:-/}" ] || [ -L "$1" ] && return
  make_folder "${1%/*}" || return
  if mkdir "$1"; then printf %s "$1" && mark made; else [ -d "$1" ]; fi
}

# Only one writer can create the staged file, so it is also the lock.
lock() {
  tries=0
  until complaint=$( (umask "$1" && set -C && : >"$stage") 2>&1); do
    if touched=$(stat "$stat_flag" "$stat_time" "$stage" 2>/dev/null); then
      age=$(($(date +%s) - touched))
      if [ "${age#-}" -gt "$abandoned_after" ]; then rm -f "$stage" || return; else pause 0.02; fi
    elif [ $((tries += 1)) -ge 3 ]; then
      [ -e "${stage%/*}" ] && [ ! -d "${stage%/*}" ] && complaint=ENOTDIR
      refuse "$complaint" || return
    fi
  done
  reach locked
}

# prepare [MODE] locks the file, and gives the staged one its owner. `fill` then gives it bytes and mode.
prepare() {
  mode=$1 owner=''
  if [ -f "$path" ] && [ ! -L "$path" ]; then
    old=$(stat "$stat_flag" "$stat_owner" "$path") || return
    set -- $old
    [ -n "$mode" ] || { [ -w "$path" ] && [ $((0$3 & 0222)) != 0 ]; } || refuse EACCES || return
    [ "$1" = 1 ] || in_place=1
    mode=${mode:-$3} owner=$2
  fi
  if [ -n "$mode" ]; then lock 077; else lock "$usual_mask"; fi || return
  [ -z "$owner" ] || chown "$owner" "$stage" 2>/dev/null || in_place=1
  reach locked
}

# The shell's own printf does not say why a write failed; cat does.
fill() {
  cat >>"$stage" || return
  [ -z "$mode" ] || chmod "$mode" "$stage" || return
  [ -z "$owner" ] || [ "$system" != Linux ] || sync -d "$stage" 2>/dev/null || :
}

# verify SHA256, or nothing for a file that must not exist.
verify() {
  if [ -L "$path" ]; then found=$(readlink -n "$path" | digest)
  elif [ -d "$path" ]; then refuse EISDIR
  elif [ -f "$path" ]; then found=$(digest <"$path")
  elif [ -e "$path" ]; then refuse CHANGED
  else found=''
  fi || return
  [ "${found%% *}" = "$1" ] || refuse CHANGED
}

# Keeps the old file until every swap has worked.
keep() {
  [ -e "$path" ] || [ -L "$path" ] || return 0
  { [ -z "$in_place" ] && [ ! -L "$path" ] && ln "$path" "$backup" 2>/dev/null; } || cp -pP "$path" "$backup"
}

# Renaming would cut the file's hard links or change its owner. A crash leaves the backup.
overwrite() {
  [ -e "$backup" ] || keep || return
  reach swapped
  cat "$stage" >"$path" && { [ -z "$1" ] || chmod "$1" "$path" 2>/dev/null || :; } && rm -f "$stage"
}

# mv looks behind a link: it would move the file into a folder there, or give up on a loop.
move() {
  [ ! -L "$path" ] || [ -f "$path" ] || rm -f "$path" || return
  mv -f "$1" "$path"
}

swap_file() { if [ -n "$in_place" ]; then overwrite "$1"; else move "$stage" && reach swapped; fi; }

# mv refuses to put a link in the place of the very file that it leads to.
swap_link() {
  rm -f "$stage" && ln -s -- "$1" "$stage" || return
  [ ! "$stage" -ef "$path" ] || rm -f "$path" || return
  move "$stage" && reach swapped
}

swap_nothing() { rm -f "$path" "$stage" && reach swapped; }

put_back() {
  [ "$state" != swapped ] || if [ -n "$in_place" ]; then rm -f "$stage" && cat "$backup" >"$path"
  elif [ -e "$backup" ] || [ -L "$backup" ]; then move "$backup"
  else rm -f "$path"
  fi || return
  [ "$state" != locked ] || rm -f "$stage"
  tidy
}

tidy() { [ ! -e "$backup" ] && [ ! -L "$backup" ] || rm -f "$backup"; }

usual_mask=$(umask)
system=$(uname -s)
