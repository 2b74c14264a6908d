# Searching without ripgrep, on the other machine. Tenon applies the ignore files to what this prints.
# Usage: sh -c SCRIPT sh START NAME OPTION PCRE ERE ERE_FLAGS UNIT FIND_TEST…  With no PCRE, files are only listed.
# UNIT is `bytes`, `characters`, or `either` for a pattern that can do without a grep that knows UTF-8.
# With an empty START, the files to search take the place of FIND_TEST.
start=$1 name=$2 option=$3 pcre=$4 ere=$5 flags=$6 unit=$7
shift 7
export LC_ALL=C
locale=C

if [ -n "$pcre" ]; then
  for one in C.UTF-8 en_US.UTF-8; do
    [ "$unit" != bytes ] && printf '\303\251\n' | LC_ALL=$one grep -qx . 2>/dev/null && locale=$one && break
  done
  [ "$locale" = C ] || pcre="(*UCP)$pcre"
  if [ "$locale" = C ] && [ "$unit" = characters ]; then pattern=''
  elif echo a | LC_ALL=$locale grep -qP a 2>/dev/null; then pattern=$pcre flags=-P
  else pattern=$ere
  fi
  [ -n "$pattern" ] ||
    { echo 'The grep on that machine cannot do this pattern. Use a simpler one, or install ripgrep there.' >&2 && exit 2; }
  echo | LC_ALL=$locale grep -q "$flags" -e "$pattern"
  [ $? -le 1 ] || exit 2
fi
exec 2>/dev/null

if [ -z "$start" ]; then
  files() { printf '%s\n' "$@"; }
else
  # Each line of an ignore file, after a line with its path: those above the start, then those below.
  rules='for file; do [ -f "$file" ] && printf "R%s\000\n" "$file" && sed "s/^/:/" "$file" && echo; done'
  sh -c "$rules" sh ./.git/info/exclude
  folder=$start
  while [ "$folder" != . ]; do
    folder=${folder%/*}
    sh -c "$rules" sh "$folder/.gitignore" "$folder/.ignore"
  done
  find "$start" -type d ! -path "$start" \( "$@" \) -prune -o \
    -type f \( -name .gitignore -o -name .ignore \) -exec sh -c "$rules" sh {} +

  files() { find "$start" -type d ! -path "$start" \( "$@" \) -prune -o -type f \( -name "$name" -o -path "$start" \) -print; }
fi

if [ -z "$pcre" ]; then
  files "$@"
else
  files "$@" | tr '\n' '\000' | LC_ALL=$locale xargs -0 grep -la "$flags" -e "$pattern" /dev/null | while IFS= read -r file; do
    # BusyBox does nothing with -I, and for GNU it also leaves out text that is not UTF-8.
    [ "$(head -c 8192 "$file" | tr -cd '\000' | wc -c)" -eq 0 ] || continue
    printf '%s\n' "$file"
    LC_ALL=$locale grep -na $option "$flags" -e "$pattern" "$file" | cut -b 1-1700
  done
fi
exit 0
