# Runs the child, and removes every trace of it once the controller lets go.
#
# $1 is the child's folder. $2 and $3 are Xvfb and the size of its screen, or
# empty. The child's own NAME=value entries follow, then `--` and its
# command. Standard input is a pipe that ends when the test does, or when the
# controller dies; a line `keep` on it spares the folder. Standard output gets
# the child's process id, and later its exit status.
#
# The script runs twice. The warden has a child process from the outset, the
# starter, which has the terminal as its input and may be confined.

folder=$1 xvfb=$2 screen=$3
shift 3
umask 022

if [ -t 0 ]; then
  trap '' INT QUIT
  (
    export HOME="$folder/home" TMPDIR="$folder/tmp"
    [ -z "$xvfb" ] || { read -r number <"$folder/display"; export DISPLAY=":$number"; }
    while [ "$1" != -- ]; do
      export "$1"
      shift
    done
    shift
    exec "$@"
  ) </dev/tty >/dev/tty &
  echo $! >"$folder/pid"
  echo $!
  wait $! 2>/dev/null
  echo $?
  exit
fi

keep=
trap : HUP INT TERM QUIT PIPE

# Emacs gives each subprocess a session of its own, and an orphan has no parent
# to go by. What marks them all is the environment that they inherit. macOS
# hides that of its own programs, so the descendants of a marked one count too.
list_marked() {
  ps axeww -o pid= -o ppid= -o command= | folder=$folder awk '
    { parent[$1] = $2; line = $0 " " }
    index(line, " HOME=" ENVIRON["folder"] "/home ") { marked[$1] }
    index(line, " TMPDIR=" ENVIRON["folder"] "/tmp ") { marked[$1] }
    END {
      for (pid in parent) {
        for (up = pid; up > 1 && !(up in marked) && (up in parent); ) up = parent[up]
        if (up in marked) print pid
      }
    }'
}

kill_by_environment() {
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    pids=$(list_marked)
    [ -n "$pids" ] || return 0
    kill -KILL $pids 2>/dev/null
  done
}

# On Linux this shell adopts orphans, so each round finds the next generation.
kill_children() {
  while pids=; read -r pids <"$children"; [ -n "$pids" ]; do
    kill -KILL $pids
    wait $pids
  done 2>/dev/null
}

# Tells the starter the display's number once the server is ready. No other warden has
# this one, and the socket is abstract, so that a server which is killed leaves no file.
start_xvfb() {
  HOME="$folder/home" TMPDIR="$folder/tmp" \
    "$xvfb" ":$(($$ + 1000))" -displayfd 1 -auth "$folder/Xauthority" \
    -nolisten tcp -nolisten unix -listen local -noreset -nocursor -extension GLX \
    -screen 0 "$screen" -dpi 96 -fp built-ins -fbdir "$folder" >"$folder/display" &
}

remove_folder() {
  # libfaketime before 0.9.11 has shared memory for each Emacs, which outlives a kill.
  if read -r pid <"$folder/pid" && [ -e "/dev/shm/faketime_shm_$pid" ]; then
    rm -f "/dev/shm/faketime_shm_$pid" "/dev/shm/sem.faketime_sem_$pid"
  fi 2>/dev/null
  [ -z "$keep" ] || return 0
  cd /
  rm -rf "$folder" 2>/dev/null || { chmod -R u+rwx "$folder"; rm -rf "$folder"; }
}

[ -z "$xvfb" ] || start_xvfb

# The deputy cleans up when the named pipe closes, as it does if this shell is killed.
(
  trap '' HUP INT TERM QUIT
  while read -r word; do keep=$word; done <"$folder/warden"
  kill_by_environment
  remove_folder
) >/dev/null &
deputy=$!
exec 3>"$folder/warden"

while read -r word; do
  keep=$word
  echo "$word" >&3
done

children=/proc/$$/task/$$/children
if [ -r "$children" ]; then
  kill_children
  remove_folder
else
  exec 3>&-
  while kill -0 $deputy 2>/dev/null; do wait $deputy; done
fi
